/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Self and total weight by function. A sample counts once in the total of each function on its
 * stack, however often it is there. A zeroed tally is empty.
 *
 * If the view tells processes or threads apart, each has rows of its own, as in "db/71: parse".
 */
#pragma once

#include "report/call_tree.h"

struct tally {
	struct string_table names;	  /* by row; printable */
	VEC(struct node_weights) weights; /* by row */
	u64 total;			  /* the sum of the self weights */
};

void tally_deinit(struct tally *tally);

void tally_add_profile(struct tally *tally, const struct profile *profile, const struct view *view);

/* Adds a call tree with @weights for its nodes. The tree must have the shape from tally_shape(). */
unsigned int tally_shape(const struct profile *profile, const struct view *view);
void tally_add_tree(struct tally *tally, const struct call_tree *tree,
		    const struct node_weights *weights, const struct view *view);

void tally_add_tally(struct tally *tally, const struct tally *other);

/* Finds a row, or adds an empty one. */
u32 tally_row(struct tally *tally, const char *name);

enum tally_order {
	BY_SELF,
	BY_TOTAL,
};

/* The numbers of all the rows, heaviest first, to be freed. */
u32 *tally_sort(const struct tally *tally, enum tally_order order);

/*
 * Keeps the @count rows with the largest totals, and moves the self weights of the others to
 * "[other]".
 */
void tally_trim(struct tally *tally, size_t count);
