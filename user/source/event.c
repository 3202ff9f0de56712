// SPDX-License-Identifier: BSD-2-Clause
#include "source/event.h"

#include <linux/perf_event.h>

const struct event cpu_clock = { "cpu-clock", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK };

#define HARDWARE(name, id) (&(const struct event){ name, PERF_TYPE_HARDWARE, PERF_COUNT_HW_##id })
#define SOFTWARE(name, id) (&(const struct event){ name, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_##id })

const struct event *const known_events[] = {
	&cpu_clock,
	HARDWARE("cycles", CPU_CYCLES),
	HARDWARE("instructions", INSTRUCTIONS),
	HARDWARE("cache-misses", CACHE_MISSES),
	HARDWARE("branch-misses", BRANCH_MISSES),
	SOFTWARE("page-faults", PAGE_FAULTS),
	SOFTWARE("context-switches", CONTEXT_SWITCHES),
	NULL,
};

bool event_is_countable(const struct event *event)
{
	return event->type == PERF_TYPE_SOFTWARE && event != &cpu_clock;
}
