/* SPDX-License-Identifier: BSD-2-Clause */
/* One function of a Go module, and the tables that give a value for each of its addresses. */
#pragma once

#include "symbolize/go/module.h"

/* Set from Go 1.17 on. */
#define GO_TOP_FRAME 1 /* nothing calls it */
#define GO_WRITES_SP 2 /* in a way that its table of frame sizes does not show */

struct go_function {
	struct range range; /* with the padding that follows it */
	u32 name;	    /* a position in GO_NAMES */
	u8 flags;
	u32 unit; /* its first index in GO_UNITS */
	/* Positions in GO_PC_TABLES, or 0. */
	u32 frame_sizes, files, lines, inline_indexes;
	u64 inline_tree; /* an address, or 0 */
};

/* False if it is corrupt, or is C that Go's linker has listed. */
bool go_function_read(const struct go_module *module, u32 index, struct go_function *function);
bool go_function_at(const struct go_module *module, u64 address, struct go_function *function);

/* The string that starts at @position of GO_NAMES or GO_FILES, or NULL if none does. */
const char *go_string(const struct go_module *module, enum go_part part, u32 position);

/* The source file of the code at @address, or NULL. */
const char *go_file_at(const struct go_module *module, const struct go_function *function,
		       u64 address);

/* A walk through a table: @value holds for @range. */
struct go_values {
	struct range range;
	s32 value;
	struct cursor data;
	u64 end;
	u8 pc_quantum;
	bool started;
};

struct go_values go_values_of(const struct go_module *module, const struct go_function *function,
			      u32 table);

/* Moves to the first or the next range, which is not empty and is inside the function. */
bool go_values_next(struct go_values *values);

/* -1 if the table has none. */
s32 go_value_at(const struct go_module *module, const struct go_function *function, u32 table,
		u64 address);
