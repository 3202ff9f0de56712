/* SPDX-License-Identifier: BSD-2-Clause */
/* Which rows of a tally a table of functions shows, and what it leaves out. */
#pragma once

#include "report/tally.h"

/* The number of rows, unless the view has a limit. */
#define DEFAULT_TOP_ROWS 50

struct top_row {
	const char *name;
	const struct row_weights *weights;
};

/* It points into its tally, which must not change meanwhile. */
struct top_rows {
	VEC(struct top_row) shown;
	u64 total;
	u64 nr_hidden;
	u64 hidden_self;
	u32 states; /* a bit for each state that has weight, or 0 if nothing waited */
};

void top_rows_init(struct top_rows *rows, const struct tally *tally, enum tally_order order,
		   u64 limit);
/* The same by self weight, but a row that has none counts as neither shown nor hidden. */
void top_rows_init_leaves(struct top_rows *rows, const struct tally *tally, u64 limit);
void top_rows_deinit(struct top_rows *rows);

/* The ranking of a whole profile, with its idle threads apart. */
void rank_profile(struct ranking *ranking, const struct profile *profile, const struct view *view);
