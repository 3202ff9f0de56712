// SPDX-License-Identifier: BSD-2-Clause
#include "record/event.h"

#include <linux/perf_event.h>
#include <string.h>

const struct event cpu_clock = { "cpu-clock", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK };

static const struct event others[] = {
	{ "cycles", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES },
	{ "instructions", PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS },
	{ "cache-misses", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_MISSES },
	{ "branch-misses", PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_MISSES },
	{ "page-faults", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS },
	{ "context-switches", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CONTEXT_SWITCHES },
};

int event_by_name(const char *name, const struct event **event, struct error *error)
{
	*event = strcmp(name, cpu_clock.name) ? NULL : &cpu_clock;
	error_format(error, 0, "expected one of %s", cpu_clock.name);
	for (size_t i = 0; i < ARRAY_SIZE(others); i++) {
		if (!strcmp(name, others[i].name))
			*event = &others[i];
		error_format(error, 0, "%s, %s", error->message, others[i].name);
	}
	return *event ? 0 : -EINVAL;
}

bool event_is_countable(const struct event *event)
{
	return event->type == PERF_TYPE_SOFTWARE && event != &cpu_clock;
}
