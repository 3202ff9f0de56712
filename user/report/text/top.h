/* SPDX-License-Identifier: BSD-2-Clause */
/* The table of functions, as text. */
#pragma once

#include "report/tables/top.h"
#include "report/text/table.h"

/* A line of titles, up to @limit rows, and if there are more, a line that says what they hold. */
void print_top(FILE *out, const struct tally *tally, const struct metadata *metadata,
	       enum tally_order order, u64 limit);

/* If there are idle threads, a line that sums them, and up to @limit of their calls. */
void print_idle(FILE *out, const struct ranking *ranking, const struct metadata *metadata,
		u64 limit);

/* The first five rows of the profile's table, in few columns, so that the names have room. */
void print_hottest(FILE *out, const struct profile *profile, const struct view *view);
