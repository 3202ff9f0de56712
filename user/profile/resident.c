// SPDX-License-Identifier: BSD-2-Clause
#include "profile/resident.h"

static int compare_readings(const void *a, const void *b)
{
	const struct memory_reading *x = a, *y = b;

	return compare(x->time, y->time) ?: compare(x->pid, y->pid) ?: compare(x->bytes, y->bytes);
}

static int compare_by_process(const void *a, const void *b)
{
	const struct memory_reading *x = a, *y = b;

	return compare(x->pid, y->pid) ?: compare_readings(a, b);
}

static int compare_peaks(const void *a, const void *b)
{
	const struct resident_series *x = a, *y = b;

	return compare(y->peak.bytes, x->peak.bytes) ?: compare(x->pid, y->pid);
}

static u64 last_size(const reading_list *readings)
{
	return readings->count ? vec_last(readings)->bytes : 0;
}

/*
 * If readings share a time, the last wins: one rotated file ends a series where the next resumes
 * it.
 */
static void extend(struct resident_series *series, struct memory_reading reading)
{
	reading_list *readings = &series->readings;

	if (readings->count && vec_last(readings)->time == reading.time)
		readings->count--;
	if (reading.bytes != last_size(readings))
		vec_push(readings, reading);
	series->name = reading.name ?: series->name;
}

static void find_peak(struct resident_series *series)
{
	vec_for_each(reading, &series->readings)
		if (reading->bytes > series->peak.bytes)
			series->peak = *reading;
}

static void split_by_process(struct resident *resident, const reading_list *readings)
{
	reading_list sorted = {};

	vec_append(&sorted, readings->items, readings->count);
	vec_sort(&sorted, compare_by_process);
	vec_for_each(reading, &sorted) {
		bool is_new = !resident->processes.count ||
			      vec_last(&resident->processes)->pid != reading->pid;

		if (is_new && !reading->bytes)
			continue;
		if (is_new)
			vec_push(&resident->processes,
				 (struct resident_series){ .pid = reading->pid });
		extend(vec_last(&resident->processes), *reading);
	}
	vec_deinit(&sorted);
}

static void add_up(struct resident *resident)
{
	reading_list changes = {}; /* differences, modulo 2^64 */
	u64 sum = 0;

	vec_for_each(series, &resident->processes) {
		u64 before = 0;

		vec_for_each(reading, &series->readings) {
			vec_push(&changes,
				 (struct memory_reading){ .time = reading->time,
							  .bytes = reading->bytes - before });
			before = reading->bytes;
		}
	}
	vec_sort(&changes, compare_readings);
	vec_for_each(change, &changes) {
		sum += change->bytes;
		extend(&resident->total,
		       (struct memory_reading){ .time = change->time, .bytes = sum });
	}
	vec_deinit(&changes);
}

void resident_init(struct resident *resident, const reading_list *readings)
{
	*resident = (struct resident){};
	split_by_process(resident, readings);
	add_up(resident);
	find_peak(&resident->total);
	vec_for_each(series, &resident->processes)
		find_peak(series);
	vec_sort(&resident->processes, compare_peaks);
}

void resident_deinit(struct resident *resident)
{
	vec_for_each(series, &resident->processes)
		vec_deinit(&series->readings);
	vec_deinit(&resident->processes);
	vec_deinit(&resident->total.readings);
}

static void cut_series(reading_list *kept, const struct resident_series *series, u64 from, u64 to)
{
	const reading_list *all = &series->readings;

	vec_for_each(reading, all) {
		u64 start = max(reading->time, from);
		u64 end = reading < vec_last(all) ? min(reading[1].time, to) : to;

		if (start >= end)
			continue;
		vec_push(kept, (struct memory_reading){ start, reading->bytes, series->pid,
							series->name });
		if (end == to && reading->bytes)
			vec_push(kept, (struct memory_reading){ to, 0, series->pid, series->name });
	}
}

void readings_cut(reading_list *readings, u64 from, u64 to)
{
	struct resident resident = {};

	split_by_process(&resident, readings);
	readings->count = 0;
	vec_for_each(series, &resident.processes)
		cut_series(readings, series, from, to);
	resident_deinit(&resident);
}
