// SPDX-License-Identifier: BSD-2-Clause
#include "cli/top/history.h"
#include "profile/schema.h"

/* Generated code and short-lived processes add new names without end. */
#define MAX_ROWS 40000
#define MAX_PROFILE_MEMORY (4 * MiB)

/* The profile is emptied at most this often, since every address must then be symbolized again. */
#define MIN_RESTART_USEC 10000000

void activity_deinit(struct activity *activity)
{
	tally_deinit(&activity->tally);
	*activity = (struct activity){};
}

void activity_add(struct activity *sum, const struct activity *part)
{
	tally_add_tally(&sum->tally, &part->tally);
	sum->duration += part->duration;
	sum->nr_samples += part->nr_samples;
}

void history_advance(struct history *history, struct recorder *recorder, const struct view *view)
{
	struct profile *profile = recorder->replay.profile;
	struct activity *newest = history->intervals;
	struct view spelled = *view;
	u64 elapsed;

	recorder_end_period(recorder);
	elapsed = recorder->earlier_statistics[STAT_DURATION] +
		  profile->metadata.statistics[STAT_DURATION];
	activity_deinit(&newest[RECENT_INTERVALS - 1]);
	memmove(newest + 1, newest, (RECENT_INTERVALS - 1) * sizeof(*newest));
	*newest = (struct activity){ .duration = elapsed - min(elapsed, history->elapsed),
				     .nr_samples = profile->nr_samples };
	history->elapsed = elapsed;
	spelling_add_files(&history->spelling, profile);
	spelled.spelling = history->spelling;
	tally_add_profile(&newest->tally, profile, &spelled);
	activity_add(&history->all, newest);
	if (history->all.tally.weights.count > MAX_ROWS)
		tally_trim(&history->all.tally, MAX_ROWS / 2);

	replay_clear_samples(&recorder->replay);
	profile->replaced_frames.count = 0; /* only a recording needs these */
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
