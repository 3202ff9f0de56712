// SPDX-License-Identifier: BSD-2-Clause
#include "report/html/spans.h"

#include "report/spans.h"

/* A limit for all threads together, and another for all processes. Beyond it, grains get longer. */
#define MAX_GRAINS 200000
#define GRAINS_IN_TICK 16 /* at most, for a timeline that is zoomed in */
#define SEVERAL_FIBERS 0

struct lane_writer {
	struct columns *columns;
	u64 start; /* of the previous span */
	u64 count;
};

/* @counts has the number of samples or readings of each row. */
static u64 choose_grain(const struct time_axis *axis, const u64 *counts, size_t nr_rows)
{
	u64 length = axis->tick * axis->nr_ticks;

	for (u64 grain = axis->tick / GRAINS_IN_TICK;; grain *= 2) {
		u64 total = 0;

		for (size_t row = 0; row < nr_rows; row++)
			total += min(counts[row], length / grain);
		if (total <= MAX_GRAINS)
			return grain;
	}
}

/* @nr_spans is 0 for an estimate. */
static void add_span(struct lane_writer *writer, const struct span *span, u64 nr_spans)
{
	column_add_number(writer->columns, "span.step", span->start - writer->start);
	column_add_number(writer->columns, "span.length", span_length(span));
	column_add_number(writer->columns, "span.share", span->share);
	column_add_number(writer->columns, "span.value", span->value);
	column_add_number(writer->columns, "span.count", nr_spans);
	writer->start = span->start;
	writer->count++;
}

/*
 * Merges the spans from @first to @last into one span, or in the lane of states into one for each
 * state. All the results have the same bounds.
 */
static void add_merged(struct lane_writer *writer, enum lane lane, const struct span *first,
		       const struct span *last)
{
	struct span merged = { .start = first->start, .end = last->end, .value = first->value };
	u64 shares[NR_STATES] = {}, counts[NR_STATES] = {};
	bool is_estimate = false;

	for (const struct span *span = first; span <= last; span++) {
		u32 state = lane == LANE_STATES ? span->value : 0;

		shares[state] += span->share ?: span_length(span);
		counts[state]++;
		is_estimate |= !!span->share;
		if (span->value != merged.value)
			merged.value = SEVERAL_FIBERS;
	}
	for (u32 state = 0; state < NR_STATES; state++) {
		merged.share = shares[state];
		if (lane == LANE_STATES)
			merged.value = state;
		if (merged.share)
			add_span(writer, &merged, is_estimate ? 0 : counts[state]);
	}
}

static void add_lane(struct columns *columns, enum lane lane, const span_list *spans, u64 grain)
{
	struct lane_writer writer = { .columns = columns };

	for (size_t i = 0, end; i < spans->count; i = end) {
		const struct span *first = &spans->items[i];

		for (end = i + 1; end < spans->count; end++)
			if (spans->items[end].end > max(first->start + grain, first->end))
				break;
		if (end == i + 1)
			add_span(&writer, first, !first->share);
		else
			add_merged(&writer, lane, first, &spans->items[end - 1]);
	}
	column_add_number(columns, "lane.kind", lane);
	column_add_number(columns, "lane.spans", writer.count);
}

void add_span_columns(struct columns *columns, const struct profile *profile,
		      const struct view *view, const struct time_axis *axis,
		      const u32 *page_threads)
{
	struct span_finder finder;
	VEC(u64) counts = {};
	track_list tracks = {};
	u64 grain;

	span_finder_init(&finder, profile);
	if (finder.may_find)
		tracks_init(&tracks, profile, view);
	vec_for_each(track, &tracks)
		vec_push(&counts, track->samples.count);
	grain = choose_grain(axis, counts.items, counts.count);
	vec_for_each(track, &tracks) {
		struct spans spans;

		spans_init(&spans, &finder, track);
		for (enum lane lane = 0; lane < NR_LANES; lane++) {
			if (!spans.lanes[lane].count)
				continue;
			add_lane(columns, lane, &spans.lanes[lane], grain);
			/* The lane belongs to the thread under the last name that it had. */
			column_add_number(
				columns, "lane.thread",
				page_threads[profile_site(profile, track->samples.last.site)
						     ->thread]);
		}
		spans_deinit(&spans);
	}
	vec_deinit(&counts);
	tracks_deinit(&tracks);
	span_finder_deinit(&finder);
}

static void add_step(struct columns *columns, struct memory_reading *last,
		     struct memory_reading next, u64 *count)
{
	if (next.bytes == last->bytes)
		return;
	column_add_number(columns, "size.step", next.time - last->time);
	column_add_number(columns, "size.change", zigzag(next.bytes / KiB - last->bytes / KiB));
	*last = next;
	++*count;
}

/* Of the readings in one grain, the largest and the last are kept. */
static void add_series(struct columns *columns, const reading_list *readings, u64 grain, u64 end)
{
	struct memory_reading last = {}, largest = {};
	u64 count = 0;

	vec_for_each(reading, readings) {
		if (reading->bytes > largest.bytes)
			largest = *reading;
		if (reading < vec_last(readings) &&
		    reading[1].time / grain == reading->time / grain)
			continue;
		if (largest.bytes)
			add_step(columns, &last, largest, &count);
		if (reading->time < end)
			add_step(columns, &last, *reading, &count);
		largest.bytes = 0;
	}
	column_add_number(columns, "memory.sizes", count);
}

/* The first series is the sum, and has no PID. */
void add_memory_columns(struct columns *columns, const struct profile *profile,
			const struct time_axis *axis)
{
	u64 end = profile->metadata.statistics[STAT_DURATION];
	struct resident resident;
	VEC(u64) counts = {};
	u64 grain;

	resident_init(&resident, &profile->readings);
	vec_for_each(series, &resident.processes)
		vec_push(&counts, series->readings.count);
	grain = max(axis->tick, choose_grain(axis, counts.items, counts.count));
	if (resident.processes.count) {
		column_add_number(columns, "memory.pid", 0);
		column_add_text(columns, "memory.name", "");
		add_series(columns, &resident.total.readings, axis->tick, end);
	}
	vec_for_each(series, &resident.processes) {
		column_add_number(columns, "memory.pid", series->pid);
		column_add_text(columns, "memory.name", profile_string(profile, series->name));
		add_series(columns, &series->readings, grain, end);
	}
	vec_deinit(&counts);
	resident_deinit(&resident);
}
