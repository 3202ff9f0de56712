/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The perf events, two on each online CPU: one drives the sampler, and one only carries side-band
 * records (fork, exec, mmap, exit).
 *
 * They are per CPU whatever the target is. An event that tasks inherit starts a fresh period in
 * each task, and so hardly ever samples short-lived ones.
 */
#pragma once

#include <linux/perf_event.h>

#include "base/error.h"
#include "source/options.h"

struct cpu {
	int sideband_fd; /* -1 while the CPU is offline */
	int sampler_fd;
	struct perf_event_mmap_page *ring;
	u64 time_enabled; /* at the last check */
};

struct perf_events {
	const struct record_options *options;
	int program_fd;
	int epoll_fd;
	bool wakes_at_once;
	bool sampling;
	VEC(struct cpu) all; /* every possible CPU */
};

/*
 * Side-band records flow from now on, and each CPU's descriptor is added to @epoll_fd. It becomes
 * readable for each record if @wakes_at_once, and otherwise when its ring is filling up.
 */
int perf_events_init(struct perf_events *cpus, const struct record_options *options, int program_fd,
		     int epoll_fd, bool wakes_at_once, struct error *error);
void perf_events_deinit(struct perf_events *cpus);

/* Once sampling has been turned off, the sampler is not running on any CPU. */
void perf_events_set_sampling(struct perf_events *cpus, bool on);

/*
 * An event dies when its CPU goes offline, and stays dead. This opens events on the CPUs that have
 * come online, and returns whether there were any, since their records until now are missing.
 */
bool perf_events_follow_hotplug(struct perf_events *cpus);

/* The memory that is locked for each CPU. */
size_t perf_events_ring_mapping_size(void);

/* Whether the interrupts and softirqs of idle CPUs are part of the target. */
bool samples_idle_work(const struct record_options *options);
