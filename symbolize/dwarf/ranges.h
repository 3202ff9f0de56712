/* SPDX-License-Identifier: BSD-2-Clause */
/* The address ranges of a DIE, from its low and high PC, .debug_ranges or .debug_rnglists. */
#pragma once

#include "symbolize/dwarf/unit.h"
#include "symbolize/range.h"

struct range_reader {
	const struct dwarf_unit *unit;
	struct range single; /* of a DIE that has no list, until it has been returned */
	struct cursor list;
	u64 base;
};

struct range_reader ranges_of(const struct dwarf_unit *unit, const struct die *die);

/* Returns false at the end, and if the list is corrupt or the budget is spent. */
bool ranges_next(struct range_reader *reader, struct range *range);

/* Returns false for code that the linker discarded, which it marks with the address 0, 1 or -1. */
static inline bool is_live_code(struct range code, struct range range)
{
	return range.start > 1 && range.start < range.end &&
	       range_holds(code, range.start, range.end - range.start);
}
