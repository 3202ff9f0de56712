// SPDX-License-Identifier: BSD-2-Clause
#include "source/event.h"

#include <string.h>

#include "base/clock.h"

static const struct event_class timer = { PERF_TYPE_SOFTWARE, .is_timer = true };
static const struct event_class software = { PERF_TYPE_SOFTWARE, .is_countable = true };
static const struct event_class hardware = {
	PERF_TYPE_HARDWARE,
	.if_refused =
		"this machine has no PMU that counts them, as is usual in a virtual machine; use -e cpu-clock",
};

const struct event cpu_clock = { "cpu-clock", &timer, PERF_COUNT_SW_CPU_CLOCK };

const struct event *const known_events[] = {
	&cpu_clock,
	&(const struct event){ "cycles", &hardware, PERF_COUNT_HW_CPU_CYCLES },
	&(const struct event){ "instructions", &hardware, PERF_COUNT_HW_INSTRUCTIONS },
	&(const struct event){ "cache-misses", &hardware, PERF_COUNT_HW_CACHE_MISSES },
	&(const struct event){ "branch-misses", &hardware, PERF_COUNT_HW_BRANCH_MISSES },
	&(const struct event){ "page-faults", &software, PERF_COUNT_SW_PAGE_FAULTS },
	&(const struct event){ "context-switches", &software, PERF_COUNT_SW_CONTEXT_SWITCHES },
	NULL,
};

const struct event *event_parse(const char *text)
{
	const struct event *const *event = known_events;

	while (*event && strcasecmp((*event)->name, text) != 0)
		event++;
	return *event;
}

struct perf_event_attr event_attr(const struct event *event, u64 period, u64 event_period)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = event->class->type,
		.config = event->config,
		.sample_period = event_period	?:
					 period ?:
						  1,
		.disabled = 1,
	};

	if (period && !event->class->is_timer) {
		attr.freq = 1;
		attr.sample_freq = max(NSEC_PER_SEC / period, 1ULL);
	}
	return attr;
}
