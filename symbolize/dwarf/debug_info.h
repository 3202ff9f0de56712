/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Finds inlined calls and source lines in DWARF. A unit is read when an address in it is first
 * looked up, and only its outline is kept.
 *
 * Reaching a unit in a large compressed file can take seconds. A caller that must not wait uses
 * debug_info_try_locate(), and has another thread prefetch what is missing. Any thread may call any
 * function.
 *
 * libdw is not used, because it needs every section whole and in memory.
 */
#pragma once

#include "symbolize/dwarf/unit_table.h"

struct debug_info;

struct debug_query {
	struct debug_info *info;
	u64 address;
	bool lines;	 /* each frame is to get its source line */
	bool needs_name; /* no symbol names the function */
};

/* Reads nothing yet. */
struct debug_info *debug_info_new(const struct dwarf_source *source);
void debug_info_free(struct debug_info *info);
size_t debug_info_memory(struct debug_info *info);

/* Returns whether @address is in code that a compiler made, as that of every query must be. */
bool debug_info_may_cover(const struct debug_info *info, u64 address);

/*
 * Adds the inlined calls and lines to a @location that has one frame. Their strings last as long as
 * the debug_info. The first damage that was ever found in the DWARF is noted in @damage.
 */
void debug_info_locate(const struct debug_query *query, struct location *location,
		       struct damage *damage);

/* The same, but fails if that would have to read a file, or to wait for another thread. */
bool debug_info_try_locate(const struct debug_query *query, struct location *location,
			   struct damage *damage);

/* How many queries are worth gathering for a prefetch, so that less is inflated twice. */
enum batching {
	BATCH_NONE,  /* the DWARF is in the binary, which may soon be rewritten */
	BATCH_SMALL, /* it is in a debug file, and those are mostly compressed */
	BATCH_LARGE, /* the file is large, and nothing has been read of it yet */
};

enum batching debug_info_batching(struct debug_info *info);

/*
 * Reads what the @queries need, which may be of different files. The units of a file are read in
 * their order, so that it is inflated at most once.
 */
void debug_info_prefetch(const struct debug_query *queries, size_t count);
