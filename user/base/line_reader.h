/* SPDX-License-Identifier: BSD-2-Clause */
/* Lines of text as people save them: UTF-8 or UTF-16, with or without a BOM, and any line ending.
 */
#pragma once

#include <stdio.h>

#include "base/vec.h"

#define MAX_LINE_SIZE (32 * MiB)

enum encoding {
	ENCODING_UTF8, /* or any bytes, which are passed on as they are */
	ENCODING_UTF16_LE,
	ENCODING_UTF16_BE,
};

/* From the start of a file. */
enum encoding guess_encoding(const void *start, size_t size);

/* Set the first two, and zero the rest. */
struct line_reader {
	FILE *in;
	enum encoding encoding;
	u64 number;	   /* of the last line, from 1 */
	const char *error; /* what is wrong with that line, or NULL */
	bool after_return;
	VEC(char) bytes;
};

/* The next line in UTF-8, which the caller may change. NULL at the end, and on failure. */
char *line_reader_next(struct line_reader *reader);
void line_reader_deinit(struct line_reader *reader);
