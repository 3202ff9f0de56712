/* SPDX-License-Identifier: BSD-2-Clause */
/* Packs rules into an unwind table, function by function in order of address. */
#pragma once

#include "base/intern.h"
#include "symbolize/range.h"
#include "symbolize/unwind/table.h"

/* libLLVM has 840,000 rows. */
#define UNWIND_MAX_ROWS (1U << 25)

struct unwind_builder {
	VEC(u32) pages;
	VEC(u32) rows;
	struct intern_table rules;
	u64 base;
	struct range function; /* the function that is being added */
	size_t first_row;      /* that function's first row */
	size_t first_page;     /* the first page added after that row */
	bool overflowed;       /* rows or rules ran out: some code is UNWIND_UNSUPPORTED */
};

void unwind_builder_init(struct unwind_builder *builder);

/*
 * Starts a function. @function must not be empty, must lie above the previous function, and must
 * end less than 4 GiB after the start of the first.
 */
void unwind_builder_begin(struct unwind_builder *builder, struct range function);

/*
 * Sets the rule for the part of @range that is in the current function. Ranges must ascend, and
 * leave no hole.
 */
void unwind_builder_add(struct unwind_builder *builder, struct range range,
			const struct unwind_rule *rule);

/* Discards the current function's rules, and marks the whole function UNWIND_UNSUPPORTED. */
void unwind_builder_abandon(struct unwind_builder *builder);

/* Fills @table and frees the builder. Returns false, with @table zeroed, if it is empty. */
bool unwind_builder_finish(struct unwind_builder *builder, struct unwind_table *table);
