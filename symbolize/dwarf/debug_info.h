/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Finds inlined calls and source lines in DWARF. debug_info_read() indexes the compilation units by
 * their own address ranges, since .debug_aranges is often missing. A unit's functions are indexed
 * when the first address in that unit is looked up.
 */
#pragma once

#include "symbolize/demangle.h"
#include "symbolize/elf/debug_file.h"
#include "symbolize/elf/file.h"
#include "symbolize/location.h"

struct debug_info;

/* Everything that this struct points to must outlive the debug_info. */
struct debug_info_source {
	const char *path; /* of the binary */
	const struct debug_search *search;
	struct demangler *demangler;
	/* The binary's unwind table if gold linked it, to spot discarded functions; else NULL. */
	const struct unwind_table *gold_functions;
	struct range code;
	bool lines; /* whether source lines will be asked for */
};

/* Copies the needed sections of @file, which is at @path. Returns NULL without usable DWARF. */
struct debug_info *debug_info_read(struct elf_file *file, const char *path,
				   struct debug_info_source source);
void debug_info_free(struct debug_info *info);
size_t debug_info_memory(const struct debug_info *info);

/*
 * Adds the inlined calls at @address, and with @lines the source lines, to a @location that has one
 * frame. If that frame already has a name, from a symbol, the name is kept.
 */
void debug_info_locate(struct debug_info *info, u64 address, bool lines, struct location *location,
		       struct damage *damage);
