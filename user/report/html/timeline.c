// SPDX-License-Identifier: BSD-2-Clause
#include "report/html/timeline.h"

#include "report/html/cells.h"

#define MAX_TICKS 2500 /* more than most windows have pixels */
#define MIN_TICKS 100  /* past MAX_CELLS, ticks grow until there are no more than these */
#define MAX_CELLS 3000000
#define SHORTEST_TICK 100 /* microseconds, like the other times */

/* How much of the timeline a site has. */
struct extent {
	u64 nr_samples; /* a wait counts twice, for the partial tick at each of its ends */
	u64 waited;
};

static u64 most_cells(const struct extent *sites, u32 nr_sites, u64 tick, u64 nr_ticks)
{
	u64 count = 0;

	for (u32 site = 0; site < nr_sites; site++)
		count += min(sites[site].nr_samples + sites[site].waited / tick, nr_ticks);
	return count;
}

/* A tick is 1, 2 or 5 times a power of ten, so that a selected range has round bounds. */
static u64 choose_tick(const struct extent *sites, u32 nr_sites, u64 length)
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

/* A process that is alive at the end is shown up to there. */
static void cover_readings(const struct profile *profile, u64 *first, u64 *last)
{
	u64 duration = profile->metadata.statistics[STAT_DURATION];

	vec_for_each(reading, &profile->readings) {
		*first = min(*first, reading->time);
		*last = max(*last, (duration ?: 1) - 1);
	}
}

/* Changes the sites of @batch to the page's. */
static void to_page_sites(struct sample_batch *batch, const u32 *page_sites)
{
	for (u32 i = 0, count = batch->count; i < count; i++)
		batch->sites[i] = page_sites[batch->sites[i]];
}

static bool has_values(const struct timed_sample *sample)
{
	for (u32 value = 0; value < MAX_VALUES; value++)
		if (sample->values[value])
			return true;
	return false;
}

static struct time_axis choose_axis(const struct profile *profile, const u32 *page_sites,
				    u32 nr_sites)
{
	struct extent *sites __free = xcalloc(nr_sites, sizeof(*sites));
	u64 first = ~0ULL, last = 0;
	struct time_axis axis = {};
	struct sample_batch batch;

	timeline_for_each_batch(&batch, &profile->timeline) {
		u64 span = batch.shared.span;

		if (!has_values(&batch.shared))
			continue;
		to_page_sites(&batch, page_sites);
		for (u32 i = 0; i < batch.count; i++) {
			struct extent *site = &sites[batch.sites[i]];

			site->nr_samples += span ? 2 : 1;
			site->waited = min(site->waited + span, MAX_WEIGHT);
			first = min(first, batch.times[i]);
			last = max(last, batch.times[i] + (span ?: 1) - 1);
		}
	}
	cover_readings(profile, &first, &last);
	if (first > last)
		return axis;
	axis.tick = choose_tick(sites, nr_sites, last - first);
	axis.first = first / axis.tick;
	axis.nr_ticks = last / axis.tick - axis.first + 1;
	return axis;
}

/* Spreads @weight over the @span that starts at @time. */
static void add_sample(struct cells *cells, const struct time_axis *axis, u32 site, u64 time,
		       u64 span, u64 weight)
{
	u64 tick = time / axis->tick, spread = 0;

	for (; span && (tick + 1) * axis->tick < time + span; tick++) {
		u64 so_far = (unsigned __int128)weight * ((tick + 1) * axis->tick - time) / span;

		cells_add(cells, site, tick - axis->first, so_far - spread);
		spread = so_far;
	}
	cells_add(cells, site, tick - axis->first, weight - spread);
}

static void add_samples(struct cells *cells, const struct profile *profile, u32 value,
			const u32 *page_sites, const struct time_axis *axis)
{
	/* A wait counts where it starts, as it does for --time. */
	bool is_spread = profile->metadata.values[value].unit != UNIT_COUNT;
	struct sample_batch batch;

	timeline_for_each_batch(&batch, &profile->timeline) {
		if (!batch.shared.values[value])
			continue;
		to_page_sites(&batch, page_sites);
		for (u32 i = 0; i < batch.count; i++)
			cells_prefetch(cells, batch.sites[i]);
		for (u32 i = 0; i < batch.count; i++)
			add_sample(cells, axis, batch.sites[i], batch.times[i],
				   is_spread ? batch.shared.span : 0, batch.shared.values[value]);
	}
}

struct time_axis add_time_columns(struct columns *columns, const struct profile *profile,
				  const u32 *page_sites, u32 nr_sites)
{
	struct time_axis axis = choose_axis(profile, page_sites, nr_sites);
	struct cells cells;

	if (!axis.nr_ticks)
		return axis;
	column_add_number(columns, "time.tick", axis.tick);
	column_add_number(columns, "time.first", axis.first);
	column_add_number(columns, "time.ticks", axis.nr_ticks);
	for (u32 value = 0; value < metadata_nr_values(&profile->metadata); value++) {
		cells_init(&cells, nr_sites, axis.nr_ticks);
		add_samples(&cells, profile, value, page_sites, &axis);
		cells_finish(&cells, columns, value);
	}
	return axis;
}
