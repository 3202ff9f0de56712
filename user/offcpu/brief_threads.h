/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The CPU time of threads that end too soon to be sampled. Of threads that run for a tenth of a
 * period, one in ten is sampled, and its stack stands for the other nine. It is not that thread's
 * time, so it is shown under a thread named "[brief]", whose ID is 0.
 */
#pragma once

#include "base/u64map.h"
#include "offcpu/time_pool.h"

/* Threads stand for one another only if all this is the same. */
struct brief_pool {
	u32 pid; /* 0 for whole processes */
	u32 process_name;
	u32 cgroup;
};

/* A zeroed one is empty, but for its profile. */
struct brief_threads {
	struct profile *profile;
	struct u64map pools; /* of struct time_pool */
};

/* If the thread whose @time_pool it is ran for less than its one sample stands for, lends the rest.
 */
void brief_threads_lend(struct brief_threads *brief, struct brief_pool pool,
			const struct time_pool *time_pool);

/* Takes over the time of a thread that has had no sample, if one has been lent to its pool. */
void brief_threads_take(struct brief_threads *brief, struct brief_pool pool,
			struct time_pool *time_pool);

/* Adds all the time that was taken over to the profile, and frees the pools. */
void brief_threads_settle(struct brief_threads *brief, struct time_pool_terms terms);
