/* SPDX-License-Identifier: BSD-2-Clause */
/* Split DWARF, where the binary keeps a skeleton of each unit and a .dwo file has the rest. */
#pragma once

#include "symbolize/dwarf/outline.h"
#include "symbolize/elf/debug_file.h"

static inline bool is_skeleton(const struct dwarf_unit *unit)
{
	return unit->root.values[AT_DWO_NAME].form;
}

/*
 * Finds the split unit of @skeleton, which belongs to the binary at @path, and returns its outline.
 * If the unit is not found or is too large, this notes the damage and returns NULL.
 */
struct unit_outline *split_unit_read(const struct dwarf_unit *skeleton,
				     const struct code_filter *filter,
				     const struct debug_search *search, const char *path);
