/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * What is kept of a unit once its DIEs have been read: its functions and inlined calls, and the
 * declarations and scopes that name them. That is a small part of the unit, which is mostly types.
 */
#pragma once

#include "symbolize/dwarf/span_index.h"
#include "symbolize/dwarf/unit.h"
#include "symbolize/range.h"

struct unwind_table;

enum link_kind {
	LINK_NONE,
	LINK_IN_UNIT,	/* the link is an offset in the same unit */
	LINK_IN_FILE,	/* in .debug_info of the same file */
	LINK_IN_SHARED, /* in .debug_info of dwz's file */
};

/* One DIE. Its strings are as from dwarf_string(). */
struct entry {
	const char *name, *linkage_name;
	u32 offset; /* in the unit */
	u32 parent; /* the offset of the enclosing function, class or namespace, or 0 */
	u32 link;   /* to its abstract origin, or else to its specification */
	u32 call_file, call_line;
	u16 tag;
	u8 link_kind; /* enum link_kind */
	bool has_call_file;
};

struct unit_outline {
	VEC(struct entry) entries; /* sorted by offset */
	/*
	 * Functions and inlined calls, each identified by its offset. A function has the parent 0,
	 * and a call's parent is the function or call that it is inlined into.
	 */
	struct span_index scopes;
	VEC(char *) copies; /* of the strings that would not have lasted */
	size_t memory;
	u16 language;
	bool is_shared; /* the unit is in dwz's file; for the caller to set */
};

typedef VEC(u32) offset_list;

/* Which code an outline is to have. Code that the linker discarded is always left out. */
struct code_filter {
	struct range code; /* spans are relative to its start */
	/* The binary's unwind table if gold linked it, to spot discarded functions; else NULL. */
	const struct unwind_table *gold_functions;
	u64 discarded_size;	 /* of the unit's largest code section that the linker dropped */
	const offset_list *only; /* if not NULL, only the code at these offsets, which are sorted */
};

/* Returns whether one of the sorted @offsets is at least @from, and less than @to. */
static inline bool has_offset_in(const offset_list *offsets, u64 from, u64 to)
{
	size_t at = partition_point(offsets->count, i, offsets->items[i] < from);

	return at < offsets->count && offsets->items[at] < to;
}

/*
 * Reads the rest of @unit. With a @filter, the outline has that code and what names it. With
 * NULL, it has no spans, but every DIE that another unit may refer to for a name.
 */
struct unit_outline *outline_read(struct dwarf_unit *unit, const struct code_filter *filter);
void outline_free(struct unit_outline *outline);

/* Returns NULL if the outline has no entry at @offset. */
const struct entry *outline_find(const struct unit_outline *outline, u32 offset);
