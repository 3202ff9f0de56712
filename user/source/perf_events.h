/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The perf events, two on each online CPU: one drives the sampler, and one only carries side-band
 * records (fork, exec, mmap, exit).
 *
 * If side-band records are deferred, their event wakes its reader only when its ring is filling. A
 * third event, the doorbell, then wakes the reader for each mapping while mappings are watched.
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
	int doorbell_fd;
	struct perf_event_mmap_page *ring;
	void *doorbell_ring; /* never read */
	u64 time_enabled;    /* at the last check */
};

struct perf_events {
	const struct record_options *options;
	int program_fd;
	int epoll_fd;
	bool sampling;
	bool is_watching;    /* the doorbells are on */
	VEC(struct cpu) all; /* every possible CPU */
};

/* Side-band records flow from now on, and each CPU's descriptor is added to @epoll_fd. */
int perf_events_init(struct perf_events *cpus, const struct record_options *options, int program_fd,
		     int epoll_fd, struct error *error);
void perf_events_deinit(struct perf_events *cpus);

/* Once sampling has been turned off, the sampler is not running on any CPU. */
void perf_events_set_sampling(struct perf_events *cpus, bool on);

/* Turns the doorbells on or off. */
void perf_events_set_watching(struct perf_events *cpus, bool on);

/*
 * An event dies when its CPU goes offline, and stays dead. This opens events on the CPUs that have
 * come online, and returns whether there were any, since their records until now are missing.
 */
bool perf_events_follow_hotplug(struct perf_events *cpus);

/* The memory that is locked for each CPU. */
size_t perf_events_ring_mapping_size(void);

/* Whether side-band records may wait for the next batch, as source/urgency.h decides. */
bool defers_sideband(const struct record_options *options);

/* Whether the interrupts and softirqs of idle CPUs are part of the target. */
bool samples_idle_work(const struct record_options *options);
