/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The CPU time of threads that end too soon to be sampled. If threads run for a tenth of a period
 * each, one in ten is sampled, and its stack stands for the other nine. That time is not the
 * sampled thread's own, so it is shown under a thread named "[brief]", whose ID is 0.
 */
#pragma once

#include "base/u64map.h"
#include "offcpu/time_pool.h"

/* Threads stand for one another only if all this is the same. */
struct brief_key {
	u32 pid; /* 0 for whole processes */
	u32 process_name;
	u32 cgroup;
};

/* Set @profile, and zero the rest. */
struct brief_threads {
	struct profile *profile;
	struct u64map pools; /* of struct time_pool */
};

/*
 * If a thread ran for less time than its only sample stands for, adds the excess to the shared
 * pool.
 */
void brief_threads_lend(struct brief_threads *brief, struct brief_key key,
			const struct time_pool *pool);

/* Moves the time of a thread that has no sample to the shared pool, if that pool has a sample. */
void brief_threads_take(struct brief_threads *brief, struct brief_key key, struct time_pool *pool);

/* Adds all the time that was taken over to the profile, and frees the pools. */
void brief_threads_settle(struct brief_threads *brief, struct time_pool_terms terms);
