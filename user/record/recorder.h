/* SPDX-License-Identifier: BSD-2-Clause */
/* One run of sampling, from a target to a profile. */
#pragma once

#include "record/replay.h"
#include "source/rss_poller.h"
#include "source/target.h"

struct recorder {
	const struct record_options *options;
	struct target target;
	struct source *source;
	struct replay replay;
	struct rss_poller memory;
	u64 start_time;
	u64 earlier_statistics[NR_STATS]; /* summed over the periods before the current one */
};

/* The statistics of the whole run, across all periods. */
struct record_stats {
	u64 nr_samples;
	u64 nr_skipped; /* by the kernel; they count as lost too */
	u64 nr_unread_waits;
	u64 statistics[NR_STATS];
};

/* Starts sampling into @profile. Call recorder_deinit() even if this fails. */
int recorder_init(struct recorder *recorder, const struct record_options *options,
		  struct profile *profile, struct error *error);
void recorder_deinit(struct recorder *recorder);

/* Readable when there is work, which is several times a second. */
int recorder_fd(const struct recorder *recorder);
void recorder_work(struct recorder *recorder);

/*
 * Returns whether the latest samples are waiting for DWARF to be read. The functions that bring the
 * profile up to date would then wait too, while no stack is unwound, so an output should be put
 * off.
 */
static inline bool recorder_is_behind(const struct recorder *recorder)
{
	return replay_is_behind(&recorder->replay);
}

/* The time at which the duration is over. */
u64 recorder_deadline(const struct recorder *recorder);
bool recorder_target_has_ended(struct recorder *recorder);

/* Afterwards, every sample that was taken is in the profile or counted as lost. */
void recorder_stop(struct recorder *recorder);

struct record_stats recorder_stats(const struct recorder *recorder);

/* Brings the profile's statistics, waits and memory readings up to the last batch. */
void recorder_update_statistics(struct recorder *recorder);

/*
 * Rotation. Call the first before the profile is written. The second empties it for the next
 * period.
 */
void recorder_end_period(struct recorder *recorder);
void recorder_start_period(struct recorder *recorder);
