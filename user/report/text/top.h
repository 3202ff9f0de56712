/* SPDX-License-Identifier: BSD-2-Clause */
/* The table of functions, and that of their changes. */
#pragma once

#include "report/tally.h"
#include "report/text/table.h"

/* The number of rows, unless the view has a limit. */
#define DEFAULT_TOP_ROWS 50
#define IDLE_ROWS 5

/* A line of titles, up to @limit rows, and if there are more, a line that says what they hold. */
void print_top(FILE *out, const struct tally *tally, const struct metadata *metadata,
	       enum tally_order order, u64 limit);

/* If there are idle threads, a line that sums them, and up to @limit of the calls that they are in.
 */
void print_idle(FILE *out, const struct ranking *ranking, const struct metadata *metadata,
		u64 limit);
