/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Sums weights by site and tick. They come roughly in the order of time, and the page has them in
 * the order of sites.
 *
 * A table of all cells would be far larger than the cache. So each site has only its latest cell at
 * hand, and earlier cells are packed into a log that a group of sites shares. At the end, each log
 * is summed in a table for that group alone.
 */
#pragma once

#include "report/html/columns.h"

struct open_cell {
	u64 weight;
	u32 tick;
	bool is_used; /* a cell may have a weight of 0, where a light wait is spread thin */
};

struct cells {
	u32 nr_sites;
	u32 nr_ticks;
	u32 group_shift;	/* from a site to its group */
	struct open_cell *open; /* by site */
	byte_list *logs;	/* by group */
};

void cells_init(struct cells *cells, u32 nr_sites, u32 nr_ticks);

/* Announces a call of cells_add() for @site. */
static inline void cells_prefetch(const struct cells *cells, u32 site)
{
	__builtin_prefetch(&cells->open[site]);
}

void cells_add(struct cells *cells, u32 site, u32 tick, u64 weight);

/* Adds the columns "site.cells", "cell.step" and "cell.weight" of @value, and frees @cells. */
void cells_finish(struct cells *cells, struct columns *columns, u32 value);
