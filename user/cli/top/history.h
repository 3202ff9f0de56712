/* SPDX-License-Identifier: BSD-2-Clause */
/* The counts that `bpfprof top` keeps, in bounded memory: the last few intervals, and the total. */
#pragma once

#include "record/recorder.h"
#include "report/tally.h"

#define RECENT_INTERVALS 3

/* The samples of a span of time. A zeroed activity is empty. */
struct activity {
	struct ranking ranking;
	u64 duration; /* microseconds */
	u64 nr_samples;
};

void activity_add(struct activity *sum, const struct activity *part);
void activity_deinit(struct activity *activity);

/* A zeroed history is at the start of the run. */
struct history {
	struct activity intervals[RECENT_INTERVALS]; /* the newest first */
	struct activity all;
	struct spelling spelling;
	struct u64map idle_threads; /* the IDs of those in one wait since the start */
	u64 elapsed;		    /* microseconds, up to the end of the newest interval */
	u64 restart_time;	    /* @elapsed when the profile's tables were last emptied */
};

/* Takes the samples out of the recorder's profile, as a new interval. */
void history_advance(struct history *history, struct recorder *recorder, const struct view *view);

/* Frees all the counts. The history stays usable, and counts from zero again. */
void history_clear(struct history *history);
void history_deinit(struct history *history);
