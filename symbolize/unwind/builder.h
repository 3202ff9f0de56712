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
	struct range function; /* the one that is being added */
	size_t first_row;      /* of that function */
	size_t first_page;     /* that was added after its first row */
	bool overflowed;       /* some code is UNWIND_UNSUPPORTED for want of rows or rules */
};

void unwind_builder_init(struct unwind_builder *builder);

/* @function is not empty, is above the last one, and ends less than 4 GiB after the first starts.
 */
void unwind_builder_begin(struct unwind_builder *builder, struct range function);

/* Sets the rule for @range, as far as that is in the function. Ranges ascend and leave no hole. */
void unwind_builder_add(struct unwind_builder *builder, struct range range,
			const struct unwind_rule *rule);

/* Takes back the function's rules, and makes all of it UNWIND_UNSUPPORTED. */
void unwind_builder_abandon(struct unwind_builder *builder);

/* Frees the builder. False, with @table zeroed, if there was no function. */
bool unwind_builder_finish(struct unwind_builder *builder, struct unwind_table *table);
