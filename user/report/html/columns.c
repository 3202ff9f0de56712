// SPDX-License-Identifier: BSD-2-Clause
#include "report/html/columns.h"

#include "base/gzip.h"
#include "base/utf8.h"

#define LINE_BYTES 3072 /* a multiple of 3, so that only the last line is padded */
#define LEVEL 2		/* higher levels are much slower on columns of small numbers, for 5% */

static byte_list *column(struct columns *columns, const char *name)
{
	u32 id = intern_string(&columns->names, name);

	if (id == columns->values.count)
		vec_push(&columns->values, (byte_list){});
	return &columns->values.items[id];
}

struct column_name numbered_column(const char *name, u32 number)
{
	struct column_name numbered;

	snprintf(numbered.text, sizeof(numbered.text), "%s.%u", name, number);
	return numbered;
}

void column_add_number(struct columns *columns, const char *name, u64 number)
{
	put_uleb128(column(columns, name), number);
}

void column_add_numbers(struct columns *columns, const char *name, const u64 *numbers, size_t count)
{
	if (count)
		put_uleb128s(column(columns, name), numbers, count);
}

void column_add_text(struct columns *columns, const char *name, const char *text)
{
	byte_list *bytes = column(columns, name);
	char *printable __free = xstrdup(text);

	make_printable(printable);
	vec_append(bytes, printable, strlen(printable) + 1);
}

static void put_base64_line(FILE *out, const u8 *bytes, size_t size)
{
	static const char digits[] =
		"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
	char line[LINE_BYTES / 3 * 4], *end = line;

	for (size_t at = 0; at < size; at += 3) {
		u32 group = 0;

		for (size_t i = 0; i < 3; i++)
			group = group << 8 | (at + i < size ? bytes[at + i] : 0);
		for (size_t i = 0; i < 4; i++)
			*end++ = (char)(at + i <= size ? digits[group >> (18 - 6 * i) & 63] : '=');
	}
	fprintf(out, "%.*s\n", (int)(end - line), line);
}

void columns_write(const struct columns *columns, FILE *out)
{
	u8 *packed __free = NULL;
	byte_list all = {};
	size_t size;

	for (size_t id = 0; id < columns->values.count; id++) {
		const char *name = columns->names.strings.items[id];
		const byte_list *values = &columns->values.items[id];

		vec_append(&all, name, strlen(name) + 1);
		put_uleb128(&all, values->count);
		vec_append(&all, values->items, values->count);
	}
	packed = zlib_compress(all.items, all.count, LEVEL, &size);
	for (size_t at = 0; at < size; at += LINE_BYTES)
		put_base64_line(out, packed + at, min(size - at, (size_t)LINE_BYTES));
	vec_deinit(&all);
}

void columns_deinit(struct columns *columns)
{
	vec_for_each(values, &columns->values)
		vec_deinit(values);
	vec_deinit(&columns->values);
	string_table_deinit(&columns->names);
}
