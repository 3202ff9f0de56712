// SPDX-License-Identifier: BSD-2-Clause
#include "cli/top/history.h"

#include "profile/schema.h"
#include "report/idle.h"

/* Generated code and short-lived processes add new names without end. */
#define MAX_ROWS 40000
#define MAX_PROFILE_MEMORY (4 * MiB)

/* The profile is emptied at most this often, since every address must then be symbolized again. */
#define MIN_RESTART_USEC 10000000

void activity_deinit(struct activity *activity)
{
	ranking_deinit(&activity->ranking);
	*activity = (struct activity){};
}

void activity_add(struct activity *sum, const struct activity *part)
{
	ranking_add(&sum->ranking, &part->ranking);
	sum->duration += part->duration;
	sum->nr_samples += part->nr_samples;
}

/* Returns which sites are a sleep that began in the first interval, and has gone on since. */
static bool *follow_idle_threads(struct history *history, const struct profile *profile,
				 u64 duration)
{
	bool *is_idle = find_long_sleeps(profile, duration);
	struct u64map still_idle = {};

	if (!duration)
		return is_idle;
	for (u32 site = 0; site < profile->sites.count; site++) {
		u32 tid = profile_thread(profile, profile_site(profile, site)->thread)->tid;
		bool goes_on = u64map_get(&history->idle_threads, tid) &&
			       !profile_total(profile, site, COUNT_VALUE);

		is_idle[site] &= !history->elapsed || goes_on;
		if (is_idle[site])
			u64map_insert(&still_idle, tid)->value = true;
	}
	u64map_deinit(&history->idle_threads);
	history->idle_threads = still_idle;
	keep_lone_sleepers(profile, duration, is_idle);
	return is_idle;
}

void history_advance(struct history *history, struct recorder *recorder, const struct view *view)
{
	struct profile *profile = recorder->replay.profile;
	struct activity *newest = history->intervals;
	struct view spelled = *view;
	bool *is_idle __free = NULL;
	u64 elapsed;

	recorder_end_period(recorder);
	elapsed = recorder->earlier_statistics[STAT_DURATION] +
		  profile->metadata.statistics[STAT_DURATION];
	activity_deinit(&newest[RECENT_INTERVALS - 1]);
	memmove(newest + 1, newest, (RECENT_INTERVALS - 1) * sizeof(*newest));
	*newest = (struct activity){ .duration = elapsed - min(elapsed, history->elapsed),
				     .nr_samples = profile->nr_samples };
	is_idle = follow_idle_threads(history, profile, newest->duration);
	history->elapsed = elapsed;
	spelling_add_files(&history->spelling, profile);
	spelled.spelling = history->spelling;
	ranking_init(&newest->ranking, profile, &spelled, is_idle);
	activity_add(&history->all, newest);
	if (history->all.ranking.active.weights.count > MAX_ROWS)
		tally_trim(&history->all.ranking.active, MAX_ROWS / 2);

	replay_clear_samples(&recorder->replay);
	/* Only a recording needs these. */
	profile->replaced_frames.count = profile->named_threads.count = 0;
	if (elapsed >= history->restart_time + MIN_RESTART_USEC &&
	    profile_memory(profile) > MAX_PROFILE_MEMORY) {
		recorder_start_period(recorder);
		history->restart_time = elapsed;
	}
}

void history_clear(struct history *history)
{
	for (unsigned int i = 0; i < RECENT_INTERVALS; i++)
		activity_deinit(&history->intervals[i]);
	activity_deinit(&history->all);
	spelling_deinit(&history->spelling);
}

void history_deinit(struct history *history)
{
	history_clear(history);
	u64map_deinit(&history->idle_threads);
}
