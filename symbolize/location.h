/* SPDX-License-Identifier: BSD-2-Clause */
/* The result of symbolizing an address: its function, inlined calls and source lines. */
#pragma once

#include "base/types.h"

#define MAX_INLINE_DEPTH 512

/* The strings are valid until the next binary_locate() on the same file. */
struct source_frame {
	const char *name; /* demangled; NULL if nothing covers the address */
	/* The rest is set only if lines were asked for, and the file has them. */
	const char *file; /* the whole path */
	/* Relative to the build directory or package, so equal in every build. */
	const char *short_file;
	u32 line;
};

struct location {
	/* The function's start by its symbol or unwind table, or else the address itself. */
	u64 start;
	u32 count; /* at least 1 */
	/* The outermost function comes first. Each later frame is inlined into the one before. */
	struct source_frame frames[MAX_INLINE_DEPTH];
};
