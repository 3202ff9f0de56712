/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The events that drive sampling. A class says how its events are set up and what their samples
 * weigh, so that no other code needs to tell one event from another.
 */
#pragma once

#include <linux/perf_event.h>

#include "base/types.h"

struct event_class {
	u32 type; /* perf_event_attr's */
	/* A timer drives it. Its events are nanoseconds, and its samples weigh 1, not their events.
	 */
	bool is_timer;
	/* Its events are rare enough to run the sampler for each, and belong to a task. */
	bool is_countable;
	/* Why the kernel would refuse a valid event, as in "cannot sample NAME: ..."; or NULL. */
	const char *if_refused;
};

struct event {
	const char *name;
	const struct event_class *class;
	u64 config; /* perf_event_attr's */
};

extern const struct event cpu_clock; /* the default */

/* The events that go by a plain name, and NULL. */
extern const struct event *const known_events[];

/* The event that -e names with @text, or NULL. */
const struct event *event_parse(const char *text);

/*
 * What perf_event_open() needs to sample @event, every @period nanoseconds or else every
 * @event_period events. If both are 0, the sampler runs at each event. It starts disabled.
 */
struct perf_event_attr event_attr(const struct event *event, u64 period, u64 event_period);
