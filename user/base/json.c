// SPDX-License-Identifier: BSD-2-Clause
#include "base/json.h"

#include "base/alloc.h"
#include "base/utf8.h"
#include "base/vec.h"

void json_put_string(FILE *out, const char *text)
{
	char *printable __free = xstrdup(text);

	make_printable(printable);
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

static void start_value(struct json *json, const char *key)
{
	if (json->after_value)
		putc_unlocked(',', json->out);
	if (key)
		fprintf(json->out, "\"%s\":", key);
	json->after_value = true;
}

void json_open(struct json *json, const char *key, char bracket)
{
	start_value(json, key);
	putc_unlocked(bracket, json->out);
	json->after_value = false;
}

void json_close(struct json *json, char bracket)
{
	putc_unlocked(bracket, json->out);
	json->after_value = true;
}

void json_string(struct json *json, const char *key, const char *text)
{
	start_value(json, key);
	json_put_string(json->out, text);
}

/* There are several numbers to each sample, and fprintf() would take most of the time. */
static void put_digits(FILE *out, u64 number, int at_least)
{
	char digits[20];
	int count = 0;

	for (; number || count < at_least; number /= 10)
		digits[count++] = (char)('0' + number % 10);
	while (count)
		putc_unlocked(digits[--count], out);
}

void json_number(struct json *json, const char *key, u64 number)
{
	start_value(json, key);
	put_digits(json->out, number, 1);
}

void json_thousandths(struct json *json, const char *key, u64 number)
{
	json_number(json, key, number / 1000);
	if (number % 1000) {
		putc_unlocked('.', json->out);
		put_digits(json->out, number % 1000, 3);
	}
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
