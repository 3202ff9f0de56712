/* SPDX-License-Identifier: BSD-2-Clause */
/* The events that can drive sampling. */
#pragma once

#include "base/types.h"

struct event {
	const char *name;
	u32 type; /* these two are perf_event_attr's */
	u64 config;
};

extern const struct event cpu_clock;

/* All of them, and NULL. */
extern const struct event *const known_events[];

/* Whether it is rare enough for the BPF program to run at each one. */
bool event_is_countable(const struct event *event);
