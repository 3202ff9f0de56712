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

/* The size of @words, in bytes. */
size_t unwind_table_size(const struct unwind_table *table);

/* Never NULL: an address that the table does not cover has an UNWIND_NONE rule. */
const struct unwind_rule *unwind_table_rule_at(const struct unwind_table *table, u64 address);

/* The bounds of the function that holds @address. False if it has no rule, or an inferred one. */
bool unwind_table_function_at(const struct unwind_table *table, u64 address, u64 *start, u64 *end);
