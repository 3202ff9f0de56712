/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * An index that finds which child of a parent covers an address: a compilation unit in a file, a
 * call that is inlined into a function, or a sequence of a line table.
 */
#pragma once

#include "base/vec.h"

/*
 * One address range of a child, relative to the start of the code. The caller chooses the numbers
 * of parents and children, but a child is never 0.
 */
struct span {
	u32 parent, child; /* @parent comes first, for sort_by_key() */
	u32 from, to;
};

struct span_index {
	VEC(struct span) spans;
};

/* Call this after adding spans. Where children overlap, the child that starts first wins. */
void span_index_finish(struct span_index *index);

/* Returns the child of @parent that covers @address, or 0. */
u32 span_index_find(const struct span_index *index, u32 parent, u32 address);

static inline size_t span_index_memory(const struct span_index *index)
{
	return index->spans.capacity * sizeof(struct span);
}
