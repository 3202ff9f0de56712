/* SPDX-License-Identifier: BSD-2-Clause */
/* The rows of the call tree's table. Direct recursion is one row, and light branches are pruned. */
#pragma once

#include "report/call_tree.h"

/* Without a limit in the view, a branch is pruned if it has less than this share. */
#define TREE_MIN_PERCENT 0.5

#define NO_PARENT (~0U)

/*
 * A function, or all the pruned children of one. The weight of those counts as the row's self
 * weight, so that the self weights add up to the whole.
 */
struct tree_row {
	const char *name; /* NULL for pruned children */
	struct node_weights weights;
	u32 parent;    /* the index of an earlier row, or NO_PARENT */
	u32 recursion; /* the most direct calls of itself that were on one stack, plus one */
	u32 nr_pruned;
	u32 forks;	/* the number of forks above the row */
	bool is_branch; /* it is the first row after the nearest fork */
	bool is_last;	/* it is that fork's last branch */
};

struct tree_table {
	struct call_tree tree;	   /* owns the names */
	VEC(struct tree_row) rows; /* depth first */
	u64 total;
};

void tree_table_init(struct tree_table *table, const struct profile *profile,
		     const struct view *view);
void tree_table_deinit(struct tree_table *table);
