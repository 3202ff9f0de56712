// SPDX-License-Identifier: BSD-2-Clause
#include "report/html_time.h"

#define MAX_TICKS 2500 /* more than most windows have pixels */
#define MIN_TICKS 100  /* past MAX_CELLS, ticks grow until there are no more than these */
#define MAX_CELLS 3000000
#define SHORTEST_TICK 100 /* microseconds, like the other times */

struct cell {
	u32 tick;
	u64 weight;
};

struct site_cells {
	u64 nr_samples;
	struct cell *cells; /* in the order of time */
	u32 count;
};

/* A site has no more cells than it has samples, nor than there are ticks. */
static u64 most_cells(const struct site_cells *sites, u32 nr_sites, u64 nr_ticks)
{
	u64 count = 0;

	for (u32 site = 0; site < nr_sites; site++)
		count += min(sites[site].nr_samples, nr_ticks);
	return count;
}

/* It is 1, 2 or 5 times a power of ten, so that a selected range reads well. */
static u64 choose_tick(const struct site_cells *sites, u32 nr_sites, u64 length)
{
	u64 tick = SHORTEST_TICK;

	for (int step = 0;; step++) {
		u64 nr_ticks = length / tick + 1;

		if (nr_ticks <= MIN_TICKS ||
		    (nr_ticks <= MAX_TICKS && most_cells(sites, nr_sites, nr_ticks) <= MAX_CELLS))
			return tick;
		tick = step % 3 == 1 ? tick / 2 * 5 : tick * 2;
	}
}

/* Samples come in order, except where recordings were merged. */
static void add_to_cell(struct site_cells *site, u32 tick, u64 weight)
{
	u32 at = site->count;

	if (at && site->cells[at - 1].tick > tick)
		at = partition_point(site->count, i, site->cells[i].tick <= tick);
	if (at && site->cells[at - 1].tick == tick) {
		site->cells[at - 1].weight += weight;
		return;
	}
	memmove(site->cells + at + 1, site->cells + at, (site->count++ - at) * sizeof(struct cell));
	site->cells[at] = (struct cell){ tick, weight };
}

static void add_cell_columns(struct columns *columns, const struct site_cells *site)
{
	u32 tick = 0;

	column_add_number(columns, "site.cells", site->count);
	for (const struct cell *cell = site->cells; cell < site->cells + site->count; cell++) {
		column_add_number(columns, "cell.step", cell->tick - tick);
		column_add_number(columns, "cell.weight", cell->weight);
		tick = cell->tick;
	}
}

void add_time_columns(struct columns *columns, const struct profile *profile, const u32 *page_sites,
		      u32 nr_sites)
{
	struct site_cells *sites __free = xcalloc(nr_sites, sizeof(*sites));
	u64 first = ~0ULL, last = 0, tick, nr_ticks;
	struct cell *cells __free = NULL;

	timeline_for_each(sample, &profile->timeline) {
		if (!sample->weight)
			continue;
		sites[page_sites[sample->site]].nr_samples++;
		first = min(first, sample->time);
		last = max(last, sample->time);
	}
	if (first > last)
		return;
	tick = choose_tick(sites, nr_sites, last - first);
	first /= tick;
	nr_ticks = last / tick - first + 1;

	cells = xcalloc(most_cells(sites, nr_sites, nr_ticks), sizeof(*cells));
	for (u64 site = 0, used = 0; site < nr_sites; site++) {
		sites[site].cells = cells + used;
		used += min(sites[site].nr_samples, nr_ticks);
	}
	timeline_for_each(sample, &profile->timeline)
		if (sample->weight)
			add_to_cell(&sites[page_sites[sample->site]], sample->time / tick - first,
				    sample->weight);

	column_add_number(columns, "time.tick", tick);
	column_add_number(columns, "time.first", first);
	column_add_number(columns, "time.ticks", nr_ticks);
	for (u32 site = 0; site < nr_sites; site++)
		add_cell_columns(columns, &sites[site]);
}
