// SPDX-License-Identifier: BSD-2-Clause
/* UTF-16 is decoded here because iconv() needs modules that a static binary cannot load. */
#include "base/line_reader.h"

#include "base/text.h"
#include "base/utf8.h"

#define UTF8_BOM "\xef\xbb\xbf"
#define HIGH_SURROGATE 0xd800
#define LOW_SURROGATE 0xdc00
#define SURROGATE_BITS 0x3ff

enum encoding encoding_from_bom(const void *start, size_t size)
{
	if (size >= 2 && !memcmp(start, "\xff\xfe", 2))
		return ENCODING_UTF16_LE;
	return size >= 2 && !memcmp(start, "\xfe\xff", 2) ? ENCODING_UTF16_BE : ENCODING_UTF8;
}

static int next_unit(struct line_reader *reader)
{
	int first = getc_unlocked(reader->in), second;

	if (reader->encoding == ENCODING_UTF8 || first == EOF)
		return first;
	second = getc_unlocked(reader->in);
	if (second == EOF) {
		reader->error = "it ends in the middle of a UTF-16 character";
		return EOF;
	}
	return reader->encoding == ENCODING_UTF16_LE ? second << 8 | first : first << 8 | second;
}

/* A high surrogate is first added as U+FFFD, which is replaced if a low surrogate follows. */
static void add_utf16(struct line_reader *reader, u32 unit, u32 previous)
{
	char utf8[4];

	if ((unit & ~SURROGATE_BITS) == LOW_SURROGATE &&
	    (previous & ~SURROGATE_BITS) == HIGH_SURROGATE) {
		reader->bytes.count -= put_utf8(utf8, previous) - utf8;
		unit = 0x10000 + ((previous & SURROGATE_BITS) << 10 | (unit & SURROGATE_BITS));
	}
	vec_append(&reader->bytes, utf8, put_utf8(utf8, unit) - utf8);
}

char *line_reader_next(struct line_reader *reader)
{
	int unit = next_unit(reader), previous = 0;
	char *line;

	if (unit == '\n' && reader->after_return)
		unit = next_unit(reader);
	reader->number++;
	reader->bytes.count = 0;
	for (; unit > 0 && unit != '\n' && unit != '\r'; unit = next_unit(reader)) {
		if (reader->bytes.count >= MAX_LINE_SIZE) {
			reader->error = "it is longer than the limit of 32 MiB";
			break;
		}
		if (reader->encoding == ENCODING_UTF8)
			vec_push(&reader->bytes, (char)unit);
		else
			add_utf16(reader, unit, previous);
		previous = unit;
	}
	if (!unit)
		reader->error =
			"it holds a NUL byte; save the file as UTF-8, or as UTF-16 with a BOM";
	if (reader->error || (unit == EOF && !reader->bytes.count))
		return NULL;
	reader->after_return = unit == '\r';
	vec_push(&reader->bytes, '\0');

	/* Files that were joined with cat(1) can have a BOM on any line. */
	for (line = reader->bytes.items; has_prefix(line, UTF8_BOM);)
		line += strlen(UTF8_BOM);
	return line;
}

void line_reader_deinit(struct line_reader *reader)
{
	vec_deinit(&reader->bytes);
}
