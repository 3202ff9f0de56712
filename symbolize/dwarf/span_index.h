/* SPDX-License-Identifier: BSD-2-Clause */
/* Which child of a parent covers an address: a unit of a file, or a call inlined into a function.
 */
#pragma once

#include "base/vec.h"

/* Addresses count from the start of the code. Parents and children are numbers; a child is not 0.
 */
struct span {
	u32 parent, child;
	u32 from, to;
};

struct span_index {
	VEC(struct span) spans;
};

/* After the spans are added. Where children overlap, the one that starts first wins. */
void span_index_finish(struct span_index *index);

/* The child, or 0. */
u32 span_index_find(const struct span_index *index, u32 parent, u32 address);
