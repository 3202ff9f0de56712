/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Split DWARF, where the binary keeps a skeleton of each unit and a .dwo file has the rest. libdw
 * joins the two only if it opens the .dwo file itself, so this module gives the split unit the
 * addresses and ranges that it needs from the binary.
 */
#pragma once

#include "symbolize/dwarf/image.h"
#include "symbolize/elf/debug_file.h"

struct split_unit {
	struct dwarf_image image;
	Dwarf_Die die;
	Dwarf_Half version;
	Dwarf_Addr base; /* the base address of the unit's range lists */
};

/* Returns the name of the unit's .dwo file, or NULL if @unit is not split. */
const char *split_unit_name(Dwarf_Die *unit);

/*
 * Finds and reads the split unit of @skeleton, a DIE in @whole, which is the DWARF of the binary at
 * @path. Returns NULL if the unit is not found, or is larger than @limit bytes.
 */
struct split_unit *split_unit_open(Dwarf_Die *skeleton, const struct dwarf_image *whole,
				   const struct debug_search *search, const char *path, u64 limit);
void split_unit_close(struct split_unit *unit);

/* Like dwarf_ranges(), for a DIE in @unit. */
ptrdiff_t split_unit_ranges(const struct split_unit *unit, Dwarf_Die *die, ptrdiff_t offset,
			    Dwarf_Addr *base, Dwarf_Addr *start, Dwarf_Addr *end);
