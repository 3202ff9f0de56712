/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The thread that polls the resident size of each process of the target. Its deadlines are
 * absolute, so a late round does not delay the next. Only changes are passed on.
 */
#pragma once

#include <pthread.h>
#include <semaphore.h>

#include "base/u64map.h"
#include "profile/profile.h"
#include "source/source.h"

struct memory_change {
	u64 time;
	u64 bytes;
	u32 pid;
	char name[16];
};

typedef VEC(struct memory_change) change_list;

/* Every function below accepts a zeroed poller, which reads nothing. */
struct rss_poller {
	const struct source *source; /* NULL if memory is not wanted */
	bool running;
	pthread_t thread;
	sem_t stop;

	/* Only the poller's thread uses these. */
	struct u64map processes;
	size_t spare_fds; /* how many more statm files it may keep open */
	u64 wanted_interval;
	u64 interval;
	u64 slowest_interval;
	bool may_back_off;
	u64 scan_time;
	u64 review_time;
	u64 review_cpu_time;

	pthread_mutex_t lock; /* for @arrivals and @changes */
	id_list arrivals;
	change_list changes;

	struct u64map latest; /* the last change that was collected, of each live process */
};

void rss_poller_init(struct rss_poller *poller, const struct record_options *options,
		     const struct source *source);
void rss_poller_deinit(struct rss_poller *poller);

/* Starts the thread, if the options want it. The target's processes must have been marked. */
int rss_poller_start(struct rss_poller *poller, struct error *error);

/* Says that a process of the target has been forked or has done an exec. Any thread may call it. */
void rss_poller_note_process(struct rss_poller *poller, u32 pid);

/* Moves what was read before @until into @profile, which began at @start. */
void rss_poller_collect(struct rss_poller *poller, struct profile *profile, u64 start, u64 until);

/* Starts a new profile with the sizes at which the last one ended. */
void rss_poller_carry_over(const struct rss_poller *poller, struct profile *profile);
