/* SPDX-License-Identifier: BSD-2-Clause */
/* Small helpers for C strings. */
#pragma once

#include "base/types.h"

bool has_prefix(const char *text, const char *prefix);
bool has_suffix(const char *text, const char *suffix);
bool has_suffix_in_any_case(const char *text, const char *suffix);

/* What follows the last slash. */
const char *base_name(const char *path);

/* The "s" that a noun needs after @count, or "". */
static inline const char *plural(u64 count)
{
	return count == 1 ? "" : "s";
}
