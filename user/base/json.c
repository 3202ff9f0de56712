// SPDX-License-Identifier: BSD-2-Clause
#include "base/json.h"

#include <string.h>

#include "base/alloc.h"
#include "base/decimal.h"
#include "base/utf8.h"

static void break_line(const struct json *json)
{
	if (json->is_indented)
		fprintf(json->out, "\n%*s", 2 * json->depth, "");
}

static void start_value(struct json *json, const char *key)
{
	if (json->after_value)
		putc_unlocked(',', json->out);
	if (json->depth)
		break_line(json);
	if (key)
		fprintf(json->out, "\"%s\":%s", key, json->is_indented ? " " : "");
	json->after_value = true;
}

void json_open(struct json *json, const char *key, char bracket)
{
	start_value(json, key);
	putc_unlocked(bracket, json->out);
	json->after_value = false;
	json->depth++;
}

void json_close(struct json *json, char bracket)
{
	json->depth--;
	if (json->after_value)
		break_line(json);
	putc_unlocked(bracket, json->out);
	json->after_value = true;
}

void json_string(struct json *json, const char *key, const char *text)
{
	char *printable __free = xstrdup(text);
	FILE *out = json->out;

	make_printable(printable);
	start_value(json, key);
	putc('"', out);
	for (const char *c = printable; *c; c++) {
		if (*c == '"' || *c == '\\')
			fprintf(out, "\\%c", *c);
		else if (strchr("<>&", *c))
			fprintf(out, "\\u%04x", *c);
		else
			putc(*c, out);
	}
	putc('"', out);
}

void json_number(struct json *json, const char *key, u64 number)
{
	char text[DECIMAL_ROOM];

	start_value(json, key);
	fwrite_unlocked(text, 1, put_decimal(text, number) - text, json->out);
}

void json_thousandths(struct json *json, const char *key, u64 number)
{
	char text[DECIMAL_ROOM];

	start_value(json, key);
	fwrite_unlocked(text, 1, put_thousandths(text, number) - text, json->out);
}

void json_elements(struct json *json, const char *text, size_t size)
{
	size_t skipped = !json->after_value;

	if (!size)
		return;
	fwrite_unlocked(text + skipped, 1, size - skipped, json->out);
	json->after_value = true;
}

void json_bool(struct json *json, const char *key, bool value)
{
	json_literal(json, key, value ? "true" : "false");
}

void json_literal(struct json *json, const char *key, const char *text)
{
	start_value(json, key);
	fputs_unlocked(text, json->out);
}

void json_string_or_null(struct json *json, const char *key, const char *text)
{
	if (text && *text)
		json_string(json, key, text);
	else
		json_literal(json, key, "null");
}

void json_number_or_null(struct json *json, const char *key, u64 number)
{
	if (number)
		json_number(json, key, number);
	else
		json_literal(json, key, "null");
}
