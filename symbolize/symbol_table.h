/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Maps addresses to symbol names. Symbols are added from any source, in any order, and
 * symbol_table_finish() then cuts them into ranges that do not overlap. Where several symbols cover
 * an address, the symbol that starts last wins.
 */
#pragma once

#include "base/vec.h"
#include "symbolize/range.h"

#define MAX_SYMBOLS (1U << 24)

struct unwind_table;

struct function {
	const char *name;
	u64 start;
};

/* Among aliases, the symbol whose scope comes later in this list is preferred. */
enum symbol_scope {
	SYMBOL_LOCAL,
	SYMBOL_GLOBAL,
	SYMBOL_EXPORTED,
};

/* @start and @end are relative to symbol_table.code, and @name is an offset into its @names. */
struct symbol {
	u32 start, end; /* @start comes first, for sort_by_key() */
	u32 name;
	u32 scope; /* enum symbol_scope */
};

struct symbol_range {
	u32 from, to;
	u32 start; /* of the symbol */
	u32 name;
};

/* A zeroed table is empty. Set @code and fill @names before adding symbols. */
struct symbol_table {
	struct range code; /* less than 4 GiB; symbols outside it are left out */
	/* The ELF reader adds every defined symbol, and not only functions. */
	bool with_data;
	VEC(char) names; /* less than 4 GiB, and ends with a NUL */
	VEC(struct symbol) pending;
	VEC(struct symbol_range) ranges;
};

/* @name is an offset into the table's @names. @size may be 0. */
void symbol_table_add(struct symbol_table *table, u64 address, u64 size, u32 name,
		      enum symbol_scope scope);

/* Calls @visit for each symbol, with its mangled name. The table must not be finished yet. */
void symbol_table_for_each(const struct symbol_table *table,
			   void (*visit)(const char *name, struct range range, void *context),
			   void *context);

/*
 * Prepares the table for symbol_table_find(), and drops aliases. A symbol without a size takes the
 * size of the function in @unwind that starts at the same address. @unwind may be NULL.
 */
void symbol_table_finish(struct symbol_table *table, const struct unwind_table *unwind);

bool symbol_table_find(const struct symbol_table *table, u64 address, struct function *function);
void symbol_table_deinit(struct symbol_table *table);
