// SPDX-License-Identifier: BSD-2-Clause
#include "report/html/timeline.h"

#define MAX_TICKS 2500 /* more than most windows have pixels */
#define MIN_TICKS 100  /* past MAX_CELLS, ticks grow until there are no more than these */
#define MAX_CELLS 3000000
#define SHORTEST_TICK 100 /* microseconds, like the other times */

struct cell {
	u32 tick;
	u64 weight;
};

struct site_cells {
	u64 nr_samples; /* a wait counts twice, for the partial tick at each of its ends */
	u64 waited;
	struct cell *cells; /* in the order of time */
	u32 count;
};

static u64 most_cells(const struct site_cells *sites, u32 nr_sites, u64 tick, u64 nr_ticks)
{
	u64 count = 0;

	for (u32 site = 0; site < nr_sites; site++)
		count += min(sites[site].nr_samples + sites[site].waited / tick, nr_ticks);
	return count;
}

/* A tick is 1, 2 or 5 times a power of ten, so that a selected range has round bounds. */
static u64 choose_tick(const struct site_cells *sites, u32 nr_sites, u64 length)
{
	u64 tick = SHORTEST_TICK;

	for (int step = 0;; step++) {
		u64 nr_ticks = length / tick + 1;

		if (nr_ticks <= MIN_TICKS ||
		    (nr_ticks <= MAX_TICKS &&
		     most_cells(sites, nr_sites, tick, nr_ticks) <= MAX_CELLS))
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

static void add_sample(struct site_cells *site, const struct time_axis *axis,
		       const struct timed_sample *sample)
{
	u64 tick = sample->time / axis->tick, spread = 0;

	for (; (tick + 1) * axis->tick < sample->time + sample->span; tick++) {
		u64 so_far = (unsigned __int128)sample->values[WEIGHT] *
			     ((tick + 1) * axis->tick - sample->time) / sample->span;

		add_to_cell(site, tick - axis->first, so_far - spread);
		spread = so_far;
	}
	add_to_cell(site, tick - axis->first, sample->values[WEIGHT] - spread);
}

/* A process that is alive at the end is shown up to there. */
static void cover_readings(const struct profile *profile, u64 *first, u64 *last)
{
	u64 duration = profile->metadata.statistics[STAT_DURATION];

	vec_for_each(reading, &profile->readings) {
		*first = min(*first, reading->time);
		*last = max(*last, (duration ?: 1) - 1);
	}
}

struct time_axis add_time_columns(struct columns *columns, const struct profile *profile,
				  const u32 *page_sites, u32 nr_sites)
{
	struct site_cells *sites __free = xcalloc(nr_sites, sizeof(*sites));
	struct cell *cells __free = NULL;
	u64 first = ~0ULL, last = 0;
	struct time_axis axis = {};

	timeline_for_each(sample, &profile->timeline) {
		struct site_cells *site = &sites[page_sites[sample->site]];

		if (!sample->values[WEIGHT])
			continue;
		site->nr_samples += sample->span ? 2 : 1;
		site->waited = min(site->waited + sample->span, MAX_WEIGHT);
		first = min(first, sample->time);
		last = max(last, sample->time + (sample->span ?: 1) - 1);
	}
	cover_readings(profile, &first, &last);
	if (first > last)
		return axis;
	axis.tick = choose_tick(sites, nr_sites, last - first);
	axis.first = first / axis.tick;
	axis.nr_ticks = last / axis.tick - axis.first + 1;

	cells = xcalloc(most_cells(sites, nr_sites, axis.tick, axis.nr_ticks), sizeof(*cells));
	for (u64 site = 0, used = 0; site < nr_sites; site++) {
		sites[site].cells = cells + used;
		used += most_cells(&sites[site], 1, axis.tick, axis.nr_ticks);
	}
	timeline_for_each(sample, &profile->timeline)
		if (sample->values[WEIGHT])
			add_sample(&sites[page_sites[sample->site]], &axis, sample);

	column_add_number(columns, "time.tick", axis.tick);
	column_add_number(columns, "time.first", axis.first);
	column_add_number(columns, "time.ticks", axis.nr_ticks);
	for (u32 site = 0; site < nr_sites; site++)
		add_cell_columns(columns, &sites[site]);
	return axis;
}
