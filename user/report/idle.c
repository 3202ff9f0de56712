// SPDX-License-Identifier: BSD-2-Clause
#include "report/idle.h"

#include "profile/state.h"

/* A started command's threads do not exist from the start, and run a little before they wait. */
#define MIN_SHARE_OF_RUN 0.9

#define MIN_SHARE_LEFT 0.01 /* of the run */

bool *find_long_sleeps(const struct profile *profile, u64 duration)
{
	int count_value = metadata_find_value(&profile->metadata, COUNT_NAME);
	bool *is_long = xcalloc(profile->sites.count, sizeof(*is_long));

	if (weight_unit(&profile->metadata) != UNIT_MICROSECONDS || count_value < 0 || !duration)
		return is_long;
	for (u32 id = 0; id < profile->sites.count; id++) {
		const struct site *site = profile_site(profile, id);
		enum thread_state state = profile_stack_state(profile, site->stack);
		u32 tid = profile_thread(profile, site->thread)->tid;

		is_long[id] =
			(state == STATE_SLEEPING || state == STATE_STOPPED) && tid &&
			!u64map_get(&profile->awake_threads, tid) &&
			profile_total(profile, id, count_value) <= 1 &&
			(double)profile_weight(profile, id) >= MIN_SHARE_OF_RUN * (double)duration;
	}
	return is_long;
}

void keep_lone_sleepers(const struct profile *profile, u64 duration, bool *is_idle)
{
	bool *has_slept __free = xcalloc(profile->threads.count, sizeof(*has_slept));
	u64 left = 0;

	for (u32 site = 0; site < profile->sites.count; site++)
		has_slept[profile_site(profile, site)->thread] |= is_idle[site];
	for (u32 site = 0; site < profile->sites.count; site++)
		if (!has_slept[profile_site(profile, site)->thread])
			left += profile_weight(profile, site);
	if ((double)left < MIN_SHARE_LEFT * (double)duration)
		memset(is_idle, 0, profile->sites.count * sizeof(*is_idle));
}

bool *find_idle_sites(const struct profile *profile)
{
	u64 duration = profile->metadata.statistics[STAT_DURATION];
	bool *is_idle = find_long_sleeps(profile, duration);

	keep_lone_sleepers(profile, duration, is_idle);
	return is_idle;
}

struct u64map find_awake_threads(const struct profile *profile)
{
	bool *is_long __free =
		find_long_sleeps(profile, profile->metadata.statistics[STAT_DURATION]);
	struct u64map awake = {};

	for (u32 thread = 0; thread < profile->threads.count; thread++)
		u64map_insert(&awake, profile_thread(profile, thread)->tid)->value = true;
	for (u32 site = 0; site < profile->sites.count; site++) {
		u32 thread = profile_site(profile, site)->thread;

		if (is_long[site])
			u64map_remove(&awake, profile_thread(profile, thread)->tid);
	}
	return awake;
}
