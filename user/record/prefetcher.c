// SPDX-License-Identifier: BSD-2-Clause
#include "record/prefetcher.h"

#include <malloc.h>
#include <sys/eventfd.h>

#define SMALL_BACKLOG (256 * KiB)
#define LARGE_BACKLOG (16 * MiB)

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

size_t prefetcher_worthwhile_backlog(const struct prefetcher *prefetcher)
{
	size_t size = prefetcher->waiting.count ? SMALL_BACKLOG : 0;

	vec_for_each(query, &prefetcher->waiting) {
		enum batching batching = debug_info_batching(query->info);

		if (batching == BATCH_LARGE)
			return LARGE_BACKLOG;
		if (batching == BATCH_NONE)
			size = 0;
	}
	return size;
}

void prefetcher_start(struct prefetcher *prefetcher)
{
	vec_append(&prefetcher->round, prefetcher->waiting.items, prefetcher->waiting.count);
	prefetcher->is_running =
		!pthread_create(&prefetcher->thread, NULL, prefetcher_thread, prefetcher);
	if (prefetcher->is_running)
		prefetcher->waiting.count = 0;
	else
		prefetcher_finish(prefetcher);
}

void prefetcher_finish(struct prefetcher *prefetcher)
{
	end_round(prefetcher);
	if (prefetcher->waiting.count)
		debug_info_prefetch(prefetcher->waiting.items, prefetcher->waiting.count);
	vec_deinit(&prefetcher->waiting);
}
