/* SPDX-License-Identifier: BSD-2-Clause */
/* What `bpfprof top` remembers: the last few intervals, and the sum of all. Its size is bounded. */
#pragma once

#include "record/recorder.h"
#include "report/tally.h"

#define RECENT_INTERVALS 3

/* A zeroed one is empty. */
struct activity {
	struct tally tally;
	u64 duration; /* microseconds */
	u64 nr_samples;
};

void activity_add(struct activity *sum, const struct activity *part);
void activity_deinit(struct activity *activity);

/* A zeroed one is at the start of the run. */
struct history {
	struct activity intervals[RECENT_INTERVALS]; /* the newest first */
	struct activity all;
	struct spelling spelling;
	u64 elapsed;	  /* microseconds, up to the end of the newest interval */
	u64 restart_time; /* what @elapsed was when the profile was last emptied of names */
};

/* Takes the samples out of the recorder's profile, as a new interval. */
void history_advance(struct history *history, struct recorder *recorder, const struct view *view);

/* Frees all that it has counted. It can then go on from there. */
void history_clear(struct history *history);
