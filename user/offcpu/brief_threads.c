// SPDX-License-Identifier: BSD-2-Clause
#include "offcpu/brief_threads.h"

#include "base/hash.h"

/* The same stack, in no thread or process that has an ID. */
static u32 anonymous_site(struct profile *profile, u32 id, struct brief_pool pool)
{
	struct site site = *profile_site(profile, id);
	struct thread thread = *profile_thread(profile, site.thread);

	if (thread.tid)
		thread.name = profile_add_string(profile, "[brief]");
	thread.tid = 0;
	if (!pool.pid)
		thread.pid = thread.parent = 0;
	return profile_add_site(profile, profile_add_thread(profile, thread), site.stack);
}

void brief_threads_lend(struct brief_threads *brief, struct brief_pool pool,
			const struct time_pool *time_pool)
{
	const struct timed_sample *own = time_pool->samples.items;
	struct u64map_slot *slot;

	if (time_pool->samples.count != 1 || time_pool->has_fallback ||
	    own->weight <= time_pool->owed.time)
		return;
	slot = u64map_insert(&brief->pools, hash_bytes(&pool, sizeof(pool)));
	if (!slot->pointer)
		slot->pointer = xcalloc(1, sizeof(struct time_pool));
	time_pool_add(
		slot->pointer,
		(struct timed_sample){ .time = own->time,
				       .weight = own->weight - time_pool->owed.time,
				       .site = anonymous_site(brief->profile, own->site, pool) });
}

void brief_threads_take(struct brief_threads *brief, struct brief_pool pool,
			struct time_pool *time_pool)
{
	struct time_pool *shared =
		u64map_get_pointer(&brief->pools, hash_bytes(&pool, sizeof(pool)));

	if (!shared || time_pool->samples.count || time_pool->has_fallback || !time_pool->owed.time)
		return;
	if (!shared->owed.time) {
		shared->stackless = time_pool->stackless;
		shared->stackless.site =
			anonymous_site(brief->profile, time_pool->stackless.site, pool);
	}
	shared->owed.time += time_pool->owed.time;
	time_pool->owed.time = 0;
}

void brief_threads_settle(struct brief_threads *brief, struct time_pool_terms terms)
{
	u64map_for_each(slot, &brief->pools) {
		time_pool_settle(slot->pointer, brief->profile, terms, true);
		time_pool_deinit(slot->pointer);
		free(slot->pointer);
	}
	u64map_deinit(&brief->pools);
}
