// SPDX-License-Identifier: BSD-2-Clause
#include "format/firefox/markers.h"

#define PHASE_INTERVAL 1

enum marker_column {
	NAME,
	START,
	END,
	PHASE,
	CATEGORY,
	DATA,
};

static const char *const types[NR_LANES] = {
	[LANE_STATES] = "ThreadState",
	[LANE_GC] = "GCPause",
	[LANE_FIBERS] = "FiberRun",
};

void firefox_put_marker_schemas(struct json *json)
{
	static const char *const details[NR_LANES] = {
		[LANE_STATES] =
			"\"description\":\"What the thread did. Where it switched too often for each wait to be recorded, its states overlap, and each has an estimate.\","
			"\"display\":[\"marker-chart\",\"marker-table\"],"
			"\"fields\":[{\"key\":\"estimate\",\"label\":\"Estimated time\",\"format\":\"duration\"}]",
		[LANE_GC] = "\"description\":\"Samples in a row that were in the collector.\","
			    "\"display\":[\"marker-chart\",\"marker-table\",\"timeline-overview\"],"
			    "\"fields\":[]",
		[LANE_FIBERS] =
			"\"description\":\"An unbroken run of one fiber. Fiber 1 is its thread's first.\","
			"\"display\":[\"marker-chart\",\"marker-table\",\"timeline-overview\"],"
			"\"chartLabel\":\"Fiber {marker.data.fiber}\","
			"\"tooltipLabel\":\"Fiber {marker.data.fiber}\","
			"\"tableLabel\":\"Fiber {marker.data.fiber}\","
			"\"fields\":[{\"key\":\"fiber\",\"label\":\"Fiber\",\"format\":\"integer\"}]",
	};

	json_open(json, "markerSchema", '[');
	for (enum lane lane = 0; lane < NR_LANES; lane++) {
		char *schema __free = xasprintf("{\"name\":\"%s\",%s}", types[lane], details[lane]);

		json_literal(json, NULL, schema);
	}
	json_close(json, ']');
}

static void put_data(struct json *json, struct firefox_tables *tables, enum lane lane,
		     const struct span *span, bool is_wait)
{
	json_open(json, NULL, '{');
	json_string(json, "type", types[lane]);
	if (lane == LANE_FIBERS)
		json_number(json, "fiber", span->value);
	if (span->share) {
		json_thousandths(json, "estimate", span->share);
	} else if (is_wait) {
		json_open(json, "cause", '{');
		json_number(json, "stack", firefox_stack(tables, span->site));
		json_close(json, '}');
	}
	json_close(json, '}');
}

static void put_cell(struct json *json, struct firefox_tables *tables, enum marker_column column,
		     enum lane lane, const struct span *span)
{
	static const char *const names[NR_LANES] = { [LANE_GC] = "GC", [LANE_FIBERS] = "Fiber" };
	static const enum frame_kind kinds[NR_LANES] = {
		[LANE_STATES] = FRAME_NATIVE,
		[LANE_GC] = FRAME_GC,
		[LANE_FIBERS] = FRAME_INTERPRETED,
	};
	bool is_wait = lane == LANE_STATES && span->value != STATE_RUNNING;

	if (column == NAME)
		json_number(
			json, NULL,
			intern_string(&tables->strings, names[lane] ?: state_name(span->value)));
	else if (column == START || column == END)
		json_thousandths(json, NULL, column == START ? span->start : span->end);
	else if (column == PHASE)
		json_number(json, NULL, PHASE_INTERVAL);
	else if (column == CATEGORY)
		json_number(json, NULL, firefox_category(is_wait ? FRAME_STATE : kinds[lane]));
	else
		put_data(json, tables, lane, span, is_wait);
}

void firefox_put_markers(struct json *json, struct firefox_tables *tables,
			 const struct spans *spans)
{
	static const char *const keys[] = { "name",  "startTime", "endTime",
					    "phase", "category",  "data" };
	size_t count = 0;

	for (enum lane lane = 0; lane < NR_LANES; lane++)
		count += spans->lanes[lane].count;
	json_open(json, "markers", '{');
	json_number(json, "length", count);
	for (enum marker_column column = NAME; column <= DATA; column++) {
		json_open(json, keys[column], '[');
		for (enum lane lane = 0; lane < NR_LANES; lane++)
			vec_for_each(span, &spans->lanes[lane])
				put_cell(json, tables, column, lane, span);
		json_close(json, ']');
	}
	json_close(json, '}');
}

/*
 * The viewer ignores the first point's value, and joins the points with straight lines. So each
 * step comes right after a point at the old level.
 */
static reading_list make_points(const reading_list *readings, u64 end)
{
	struct memory_reading last = {};
	reading_list points = {};

	vec_for_each(reading, readings) {
		/* The profile ended there, and not the process. */
		if (reading->time >= end && !reading->bytes)
			break;
		if (!points.count || reading->time > last.time + 1)
			vec_push(&points,
				 (struct memory_reading){ .time = max(reading->time, 1ULL) - 1,
							  .bytes = last.bytes });
		vec_push(&points, last = *reading);
	}
	if (last.bytes && last.time + 1 < end)
		vec_push(&points, (struct memory_reading){ .time = end - 1, .bytes = last.bytes });
	return points;
}

void firefox_put_readings(struct json *json, const reading_list *readings, u64 end)
{
	reading_list points = make_points(readings, end);
	u64 level = 0;

	json_open(json, "samples", '{');
	json_number(json, "length", points.count);
	json_open(json, "time", '[');
	vec_for_each(point, &points)
		json_thousandths(json, NULL, point->time);
	json_close(json, ']');
	json_open(json, "count", '[');
	vec_for_each(point, &points) {
		char change[24];

		snprintf(change, sizeof(change), "%lld", (s64)(point->bytes - level));
		json_literal(json, NULL, change);
		level = point->bytes;
	}
	json_close(json, ']');
	json_close(json, '}');
	vec_deinit(&points);
}
