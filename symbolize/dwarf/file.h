/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The DWARF sections of one file. The three that are divided by unit are read in parts. Any of the
 * others is read whole when it is first needed, since a unit may refer to any place in it.
 */
#pragma once

#include "symbolize/dwarf/abbrev.h"
#include "symbolize/dwarf/budget.h"

enum dwarf_section {
	DWARF_INFO,
	DWARF_ABBREV,
	DWARF_LINE,
	/* The sections from here on are read whole. */
	DWARF_STR,
	DWARF_STR_OFFSETS,
	DWARF_LINE_STR,
	DWARF_ADDR,
	DWARF_RANGES,
	DWARF_RNGLISTS,
	NR_DWARF_SECTIONS,
};

/* A zeroed file has only empty sections. */
struct dwarf_file {
	struct part_reader sections[NR_DWARF_SECTIONS];
	struct abbrev_table abbrevs; /* of the unit that was opened last */
	struct dwarf_file *shared;   /* dwz's file, or NULL */
	struct budget *budget;
	u64 size; /* what it counts for in the budget */
};

/*
 * Finds the sections of @elf whose names end in @suffix, and reads none of them. Fails if they are
 * missing or too large. @elf and @stamp are as for part_reader_init().
 */
bool dwarf_file_init(struct dwarf_file *file, struct elf_file *elf, const struct file_stamp *stamp,
		     const char *suffix, struct budget *budget);
void dwarf_file_deinit(struct dwarf_file *file);

/* Returns a cursor at @offset of a section that is read whole. Its data lasts as long as @file. */
struct cursor dwarf_file_at(struct dwarf_file *file, enum dwarf_section which, u64 offset);

/* Counts what has been read since the last call. Returns false if the budget is spent. */
bool dwarf_file_charge(struct dwarf_file *file);

/* Frees what was needed only to read the last unit. */
void dwarf_file_trim(struct dwarf_file *file);

size_t dwarf_file_memory(const struct dwarf_file *file);
