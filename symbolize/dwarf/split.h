/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Split DWARF, where the binary keeps a skeleton of each unit and a .dwo file has the rest. libdw
 * joins the two only if it opens the file itself, so what one needs of the other is done here.
 */
#pragma once

#include "symbolize/binary.h"
#include "symbolize/dwarf/image.h"

struct split_unit {
	struct dwarf_image image;
	Dwarf_Die die;
	Dwarf_Half version;
	Dwarf_Addr base; /* that its range lists count from */
};

/* The name of the .dwo file, or NULL if @unit is whole. */
const char *split_unit_name(Dwarf_Die *unit);

/* @skeleton is in @whole, which came from @path. NULL if not found, or larger than @limit. */
struct split_unit *split_unit_open(Dwarf_Die *skeleton, const struct dwarf_image *whole,
				   const struct debug_search *search, const char *path, u64 limit);
void split_unit_close(struct split_unit *unit);

/* dwarf_ranges(), for a DIE in @unit. */
ptrdiff_t split_unit_ranges(const struct split_unit *unit, Dwarf_Die *die, ptrdiff_t offset,
			    Dwarf_Addr *base, Dwarf_Addr *start, Dwarf_Addr *end);
