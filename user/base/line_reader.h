/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Reads lines that end in LF, CRLF or CR. A file that starts with the byte order mark (BOM) of
 * UTF-16 is converted to UTF-8. The bytes of any other file are passed on unchanged, whether or not
 * they are valid UTF-8. A line that holds a NUL is an error.
 */
#pragma once

#include <stdio.h>

#include "base/vec.h"

#define MAX_LINE_SIZE (32 * MiB)

enum encoding {
	ENCODING_UTF8,
	ENCODING_UTF16_LE,
	ENCODING_UTF16_BE,
};

/* The encoding that the BOM at the start of a file declares, or ENCODING_UTF8 without a BOM. */
enum encoding encoding_from_bom(const void *start, size_t size);

/* Set @in and @encoding, and zero the rest. */
struct line_reader {
	FILE *in;
	enum encoding encoding;
	u64 number;	   /* of the last line, from 1 */
	const char *error; /* what is wrong with that line, or NULL */
	bool after_return;
	VEC(char) bytes;
};

/*
 * Returns the next line without its ending and BOM, or NULL at the end of the file and on failure.
 * The caller may modify the line, which is valid until the next call.
 */
char *line_reader_next(struct line_reader *reader);
void line_reader_deinit(struct line_reader *reader);
