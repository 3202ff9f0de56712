/* SPDX-License-Identifier: BSD-2-Clause */
/* Making other people's bytes safe to show. */
#pragma once

#include "base/types.h"

/* Replaces each control character, and each byte that is not part of valid UTF-8, by '?'. */
void make_printable(char *text);

/* Writes a code point, or U+FFFD if it is none, and returns the end of it. */
char *put_utf8(char *out, u32 code);

/* How many characters must be added, dropped, changed or swapped. The first 128 of each count. */
size_t edit_distance(const char *a, const char *b);

bool has_prefix(const char *text, const char *prefix);
bool has_suffix(const char *text, const char *suffix);

/* Whether it matches any of the shell patterns, without a compiler's suffix such as ".cold". */
bool symbol_matches(const char *name, const char *const *patterns, size_t count);

/* What follows the last slash. */
const char *base_name(const char *path);

/* The ending of a noun that follows @count. */
static inline const char *plural(u64 count)
{
	return count == 1 ? "" : "s";
}
