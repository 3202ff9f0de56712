// SPDX-License-Identifier: BSD-2-Clause
#include "record/prefetcher.h"

#include <malloc.h>
#include <sys/eventfd.h>

/* The bytes of records that are worth holding back, so that a round has more queries of a file. */
static const size_t worthwhile_backlogs[] = {
	[BATCH_NONE] = 0,
	[BATCH_SMALL] = 256 * KiB,
	[BATCH_LARGE] = 16 * MiB,
};

static void *prefetcher_thread(void *context)
{
	struct prefetcher *prefetcher = context;

	debug_info_prefetch(prefetcher->round.items, prefetcher->round.count);
	/* This thread has a malloc arena of its own, whose free pages no other would reuse. */
	malloc_trim(0);
	__atomic_store_n(&prefetcher->is_done, true, __ATOMIC_RELEASE);
	eventfd_write(*prefetcher->wake_fd, 1);
	return NULL;
}

static void end_round(struct prefetcher *prefetcher)
{
	if (prefetcher->is_running)
		pthread_join(prefetcher->thread, NULL);
	prefetcher->is_running = prefetcher->is_done = false;
	vec_deinit(&prefetcher->round);
}

bool prefetcher_is_busy(struct prefetcher *prefetcher)
{
	if (__atomic_load_n(&prefetcher->is_done, __ATOMIC_ACQUIRE))
		end_round(prefetcher);
	return prefetcher->is_running;
}

/* Moves those queries to the round that have waited long enough. */
static void choose_round(struct prefetcher *prefetcher, size_t backlog)
{
	const struct debug_info *last = NULL;
	bool is_due = false;
	size_t kept = 0;

	vec_for_each(query, &prefetcher->waiting) {
		if (query->info != last)
			is_due = backlog >= worthwhile_backlogs[debug_info_batching(query->info)];
		last = query->info;
		if (is_due)
			vec_push(&prefetcher->round, *query);
		else
			prefetcher->waiting.items[kept++] = *query;
	}
	prefetcher->waiting.count = kept;
}

bool prefetcher_start(struct prefetcher *prefetcher, size_t backlog)
{
	choose_round(prefetcher, backlog);
	if (!prefetcher->round.count)
		return false;
	prefetcher->is_running =
		!pthread_create(&prefetcher->thread, NULL, prefetcher_thread, prefetcher);
	if (!prefetcher->is_running) {
		debug_info_prefetch(prefetcher->round.items, prefetcher->round.count);
		end_round(prefetcher);
	}
	return true;
}

void prefetcher_finish(struct prefetcher *prefetcher)
{
	end_round(prefetcher);
	if (prefetcher->waiting.count)
		debug_info_prefetch(prefetcher->waiting.items, prefetcher->waiting.count);
	vec_deinit(&prefetcher->waiting);
}
