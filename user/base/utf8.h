/* SPDX-License-Identifier: BSD-2-Clause */
/* Encodes UTF-8, and makes untrusted bytes safe to print. */
#pragma once

#include "base/types.h"

/* Replaces each control character, and each byte that is not part of valid UTF-8, by '?'. */
void make_printable(char *text);

/* Returns the code point that a pair of UTF-16 stands for, or 0 if these are not such a pair. */
u32 from_surrogates(u32 high, u32 low);

/* Writes a code point, or U+FFFD if @code is not one, and returns the end of what it wrote. */
char *put_utf8(char *out, u32 code);

/*
 * Returns @size bytes as UTF-8, to be freed. Their @width is 1 for Latin-1, 2 for UTF-16, 4 for
 * whole code points, and anything else for UTF-8.
 */
char *decode_text(const u8 *bytes, size_t size, size_t width);
