/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Inlined calls and source lines, from DWARF. Reading it lists the units by their own address
 * ranges, since .debug_aranges is often missing. A unit's functions are indexed when the first
 * address falls in it.
 */
#pragma once

#include "symbolize/binary.h"
#include "symbolize/demangle.h"
#include "symbolize/elf/file.h"

struct debug_info;

/* All that this points to must outlive the debug_info. */
struct debug_info_source {
	const char *path; /* of the binary */
	const struct debug_search *search;
	struct demangler *demangler;
	const struct unwind_table
		*gold_functions; /* the binary's table if gold linked it, or NULL */
	struct range code;
	bool lines; /* whether they will be asked for */
};

/* Copies what it needs of @file, which is at @path. NULL if that has no DWARF that can be read. */
struct debug_info *debug_info_read(struct elf_file *file, const char *path,
				   struct debug_info_source source);
void debug_info_free(struct debug_info *info);
size_t debug_info_memory(const struct debug_info *info);

/* Adds to a @location of one frame. That keeps its name, if it has one. */
void debug_info_locate(struct debug_info *info, u64 address, bool lines, struct location *location,
		       struct damage *damage);
