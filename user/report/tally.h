/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Self and total weight by row (rows.h). A sample counts once in the total of each row on its
 * stack, however often it is there. A zeroed tally is empty.
 *
 * If the view tells processes or threads apart, each has rows of its own, as in "db/71: parse".
 */
#pragma once

#include "report/rows.h"

struct row_weights {
	u64 self;
	u64 total;
	u64 by_state[NR_STATES]; /* the parts of @self */
};

struct tally {
	struct string_table names;	 /* by row; printable */
	VEC(struct row_weights) weights; /* by row */
	u64 total;			 /* the sum of the self weights */
};

void tally_deinit(struct tally *tally);

/* Adds a call tree with @weights for its nodes. The tree must have the shape from tally_shape(). */
unsigned int tally_shape(const struct profile *profile, const struct view *view);
void tally_add_tree(struct tally *tally, const struct row_finder *finder,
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

/* What a table of functions shows. A zeroed ranking is empty. */
struct ranking {
	struct tally active;
	struct tally idle; /* the waits that idle.h sets apart */
	u32 nr_idle_threads;
};

/* @is_idle is by site of @profile. */
void ranking_init(struct ranking *ranking, const struct profile *profile, const struct view *view,
		  const bool *is_idle);
void ranking_deinit(struct ranking *ranking);

/* Adds the ranking of another period of the same run. */
void ranking_add(struct ranking *sum, const struct ranking *part);
