/* SPDX-License-Identifier: BSD-2-Clause */
/* One function of a Go module, and its pc-value tables, which give a value for each address. */
#pragma once

#include "symbolize/go/module.h"

/* The flags of a function, which exist from Go 1.17 on. */
#define GO_TOP_FRAME 1 /* the function has no caller */
#define GO_WRITES_SP 2 /* it changes SP in a way that its frame sizes do not show */

struct go_function {
	struct range range; /* with the padding that follows it */
	u32 name;	    /* a position in GO_NAMES */
	u8 flags;
	u32 unit; /* where the files of its unit start in GO_UNITS */
	/* Positions in GO_PC_TABLES, or 0. */
	u32 frame_sizes, files, lines, inline_indexes;
	u64 inline_tree; /* an address, or 0 */
};

/*
 * These find a function by @index or by @address. They return false if its entry is corrupt, or
 * describes C code that Go's linker has listed.
 */
bool go_function_read(const struct go_module *module, u32 index, struct go_function *function);
bool go_function_at(const struct go_module *module, u64 address, struct go_function *function);

/* Returns the string at @position of GO_NAMES or GO_FILES, or NULL if no string starts there. */
const char *go_string(const struct go_module *module, enum go_part part, u32 position);

/* Returns the source file of the code at @address, or NULL. */
const char *go_file_at(const struct go_module *module, const struct go_function *function,
		       u64 address);

/* An iterator over a pc-value table. @value applies to the addresses in @range. */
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

/* Returns the value of @table at @address, or -1 if the table has none. */
s32 go_value_at(const struct go_module *module, const struct go_function *function, u32 table,
		u64 address);
