/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * A compilation unit while it is being read: its header, its root DIE, and what the values of its
 * DIEs mean. It borrows its file's buffers, so it is valid until another unit of that file is
 * opened.
 */
#pragma once

#include "symbolize/dwarf/file.h"

struct dwarf_unit {
	struct dwarf_file *file;
	u64 offset; /* in .debug_info */
	u64 size;
	u64 abbrev_offset;
	struct encoding encoding;
	u64 id;		    /* what a skeleton and its split unit have in common, or 0 */
	struct cursor data; /* at the DIE after the root; its positions count from @offset */
	struct die root;
	bool has_children;
	u64 str_offsets_base, rnglists_base;
	/* A split unit takes the rest from its skeleton. */
	struct dwarf_file *binary; /* the file that has the addresses */
	u64 addr_base, ranges_base;
	u64 base_address;
};

/*
 * Reads the header and the root of the unit at @offset. If that fails, @unit->size still says where
 * the next unit starts, or is 0.
 */
bool dwarf_unit_open(struct dwarf_unit *unit, struct dwarf_file *file, u64 offset);

/* Extends @unit->data to the end of the unit, and reads the abbreviations of all its DIEs. */
bool dwarf_unit_read_all(struct dwarf_unit *unit);

/*
 * Returns NULL if @value is absent, and "" if its string cannot be read. A string of DW_FORM_string
 * lies in @data, and any other lasts as long as the unit's file.
 */
const char *dwarf_string(const struct dwarf_unit *unit, struct value value, struct cursor data);

/* The same for an attribute of the root. */
static inline const char *dwarf_root_string(const struct dwarf_unit *unit, enum attribute attribute)
{
	return dwarf_string(unit, unit->root.values[attribute], unit->data);
}

/* Returns false if @value is not an address. One that cannot be read is 0. */
bool dwarf_address(const struct dwarf_unit *unit, struct value value, u64 *address);

/* Returns entry @index of the unit's part of .debug_addr, or 0. */
u64 dwarf_indexed_address(const struct dwarf_unit *unit, u64 index);
