/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * What V8 does not keep about a script: where its lines start, and which class a method is in.
 * Positions count UTF-16 units, as V8's do.
 */
#pragma once

#include "base/cursor.h"
#include "base/vec.h"

struct js_outline {
	VEC(u32) lines; /* where each line but the first starts */
	/* Where the innermost bracket changes to the body of a named class, or from one. */
	VEC(struct js_stretch {
		u32 start;
		u32 name; /* its offset in @names plus one, or 0 outside such a body */
	})
	stretches;
	VEC(char) names;
};

/* Fills in a zeroed @outline from UTF-8 @source, and returns the length of that. */
u64 js_outline_scan(struct js_outline *outline, struct cursor source);
void js_outline_deinit(struct js_outline *outline);
size_t js_outline_memory(const struct js_outline *outline);

/* The class that has the function which starts at @position as a member, or NULL. */
const char *js_class_at(const struct js_outline *outline, u32 position);

/* How many lines come before the one that has @position. */
size_t js_lines_before(const u32 *lines, size_t count, u32 position);
