/* SPDX-License-Identifier: BSD-2-Clause */
/* A file's unwind table, in the layout that arch/unwind.h describes. */
#pragma once

#include "arch/unwind.h"
#include "base/types.h"

struct unwind_table {
	u64 base; /* the address of page 0 */
	u32 nr_pages;
	u32 nr_rows;
	u32 nr_rules;
	u32 *words; /* pages, rows and rules */
};

void unwind_table_deinit(struct unwind_table *table);

/* Returns the size of @table->words, in bytes. */
size_t unwind_table_size(const struct unwind_table *table);

/* Never returns NULL: an address that the table does not cover has an UNWIND_NONE rule. */
const struct unwind_rule *unwind_table_rule_at(const struct unwind_table *table, u64 address);

/*
 * Finds the bounds of the function that holds @address. Returns false if @address has no rule, or
 * only an inferred rule.
 */
bool unwind_table_function_at(const struct unwind_table *table, u64 address, u64 *start, u64 *end);
