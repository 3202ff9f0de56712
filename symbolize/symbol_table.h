/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Names for addresses. Symbols are collected from any source, in any order, and then cut into
 * ranges that do not overlap. Where several cover an address, the one that starts last names it.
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

/* Among aliases, the later in this list is preferred. */
enum symbol_scope {
	SYMBOL_LOCAL,
	SYMBOL_GLOBAL,
	SYMBOL_EXPORTED,
};

/* Addresses count from the start of the code, and a name is an offset into the names. */
struct symbol {
	u32 start, end; /* first, as the key of the sort */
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
	bool with_data;
	VEC(char) names; /* less than 4 GiB, and ends with a NUL */
	VEC(struct symbol) pending;
	VEC(struct symbol_range) ranges;
};

void symbol_table_add(struct symbol_table *table, u64 address, u64 size, u32 name,
		      enum symbol_scope scope);

/* Visits the symbols of a table that is not finished, under their mangled names. */
void symbol_table_for_each(const struct symbol_table *table,
			   void (*visit)(const char *name, struct range range, void *context),
			   void *context);

/* A symbol without a size gets the function of @unwind that starts at it. @unwind may be NULL. */
void symbol_table_finish(struct symbol_table *table, const struct unwind_table *unwind);

bool symbol_table_find(const struct symbol_table *table, u64 address, struct function *function);
void symbol_table_deinit(struct symbol_table *table);
