/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The compilation units of a binary, and what has been read of each.
 *
 * Units are listed in the order of the file, and only as far as a lookup needs. Their own address
 * ranges are used, since .debug_aranges is often missing or incomplete, and would not shorten the
 * way through a compressed section.
 */
#pragma once

#include "symbolize/dwarf/lines.h"
#include "symbolize/dwarf/outline.h"
#include "symbolize/elf/debug_file.h"

/* Everything that this struct points to must outlive the table. */
struct dwarf_source {
	const char *path; /* of the binary */
	const struct debug_search *search;
	struct code_filter filter;
	struct range plt; /* no unit covers it, which it would take the whole file to find out */
	/* The file that has the DWARF. Its descriptor is -1 if it is the ELF file at @image. */
	struct debug_file file;
	const void *image;
};

/* What has been read of a unit. Each outline is NULL until it is needed. */
struct unit_contents {
	struct unit_outline *first_code; /* only that at the table's @first_offsets */
	struct unit_outline *code;
	struct unit_outline *declarations; /* for other units to refer to */
	struct line_table *lines;
	bool has_read_lines;
	bool lacks_split_unit;
};

struct listed_unit {
	u32 offset;
	bool may_inline; /* it may have inlined calls */
	struct unit_contents *contents;
};

/* The units of one file. */
struct unit_list {
	struct elf_file elf;
	struct dwarf_file file;
	VEC(struct listed_unit) units;
	u64 next; /* the offset of the first unit that is not listed */
};

/* Start with a table that is zeroed but for @source. */
struct unit_table {
	struct dwarf_source source;
	struct budget budget;
	struct unit_list own, shared;
	struct debug_file shared_file;
	/* A child is an index into @own.units, plus one. Listing a unit appends to the spans. */
	struct span_index index;
	/*
	 * The caller may set these before the first lookup, sorted. Many runs end with the offsets
	 * that they first ask for, so a unit is outlined in full only once another falls in it.
	 */
	offset_list first_offsets;
	bool is_open;
	/*
	 * While @must_not_read is set, a function that would have to read a file fails instead, and
	 * sets @would_read.
	 */
	bool must_not_read, would_read;
};

/* An entry with the outline that it is in. @entry is NULL if there is none. */
struct entry_ref {
	const struct unit_outline *outline;
	const struct entry *entry;
};

void unit_table_deinit(struct unit_table *table);
size_t unit_table_memory(const struct unit_table *table);

/* Lists one more unit. Returns false if there is none. */
bool unit_table_list_next(struct unit_table *table);

/*
 * Returns the contents of unit @index, with an outline of the code at @offset and, if they are
 * asked for, its @lines. Returns NULL if they cannot be read.
 */
const struct unit_contents *unit_table_read(struct unit_table *table, u32 index, u32 offset,
					    bool lines);

static inline const struct unit_outline *outline_of_code(const struct unit_contents *contents)
{
	return contents->code ?: contents->first_code;
}

/* Returns the entry that @from links to, which may be in another unit or in dwz's file. */
struct entry_ref unit_table_follow(struct unit_table *table, struct entry_ref from);
