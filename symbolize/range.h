/* SPDX-License-Identifier: BSD-2-Clause */
/* A half-open range of addresses or file offsets: @start is included, and @end is not. */
#pragma once

#include "base/types.h"

struct range {
	u64 start, end;
};

static inline bool range_holds(struct range range, u64 start, u64 size)
{
	return start >= range.start && start < range.end && size <= range.end - start;
}

static inline bool ranges_overlap(struct range a, struct range b)
{
	return a.start < b.end && b.start < a.end;
}

/* Extends @range to cover @size bytes from @start. Begin with a range whose start is ~0ULL. */
static inline void range_widen(struct range *range, u64 start, u64 size)
{
	range->start = min(range->start, start);
	range->end = max(range->end, start + size);
}
