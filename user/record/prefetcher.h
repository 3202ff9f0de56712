/* SPDX-License-Identifier: BSD-2-Clause */
/* Reads DWARF on a thread of its own, in rounds. The thread exists only while a round runs. */
#pragma once

#include <pthread.h>

#include "symbolize/dwarf/debug_info.h"

/* Start with a prefetcher that is zeroed but for @wake_fd. */
struct prefetcher {
	const int *wake_fd; /* an eventfd, which is written to at the end of each round */
	VEC(struct debug_query) waiting; /* for the next round; the caller appends to them */
	VEC(struct debug_query) round;
	pthread_t thread;
	bool is_running;
	bool is_done; /* the thread sets this */
};

/* Returns whether a round is still running. It never waits. */
bool prefetcher_is_busy(struct prefetcher *prefetcher);

/*
 * Starts a round for the waiting queries, except those that gain by waiting for more while only
 * @backlog bytes of records are held back. Returns false if that leaves none. The prefetcher must
 * not be busy.
 */
bool prefetcher_start(struct prefetcher *prefetcher, size_t backlog);

/* Returns once every query has been prefetched, and leaves nothing to free. */
void prefetcher_finish(struct prefetcher *prefetcher);
