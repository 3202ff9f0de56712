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
