// SPDX-License-Identifier: BSD-2-Clause
#include "offcpu/brief_threads.h"

#include "base/hash.h"

/*
 * A site with the stack of site @id, in a thread without a TID; for whole processes, without a PID.
 */
static u32 anonymous_site(struct profile *profile, u32 id, struct brief_key key)
{
	struct site site = *profile_site(profile, id);
	struct thread thread = *profile_thread(profile, site.thread);

	if (thread.tid)
		thread.name = profile_add_string(profile, "[brief]");
	thread.tid = thread.kernel_name = 0;
	if (!key.pid)
		thread.pid = thread.parent = 0;
	return profile_add_site(profile, profile_add_thread(profile, thread), site.stack,
				NO_LABELS);
}

void brief_threads_lend(struct brief_threads *brief, struct brief_key key,
			const struct time_pool *pool)
{
	const struct timed_sample *own = pool->samples.items;
	struct u64map_slot *slot;

	if (pool->samples.count != 1 || pool->has_fallback ||
	    own->values[WEIGHT] <= pool->owed.time)
		return;
	slot = u64map_insert(&brief->pools, hash_bytes(&key, sizeof(key)));
	if (!slot->pointer)
		slot->pointer = xcalloc(1, sizeof(struct time_pool));
	time_pool_add(
		slot->pointer,
		(struct timed_sample){ .time = own->time,
				       .values[WEIGHT] = own->values[WEIGHT] - pool->owed.time,
				       .site = anonymous_site(brief->profile, own->site, key) });
}

void brief_threads_take(struct brief_threads *brief, struct brief_key key, struct time_pool *pool)
{
	struct time_pool *shared = u64map_get_pointer(&brief->pools, hash_bytes(&key, sizeof(key)));

	if (!shared || pool->samples.count || pool->has_fallback || !pool->owed.time)
		return;
	if (!shared->owed.time) {
		shared->stackless = pool->stackless;
		shared->stackless.site = anonymous_site(brief->profile, pool->stackless.site, key);
	}
	shared->owed.time += pool->owed.time;
	pool->owed.time = 0;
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
