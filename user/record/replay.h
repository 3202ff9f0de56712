/* SPDX-License-Identifier: BSD-2-Clause */
/* Plays batches of samples and events in the order in which they happened, into a profile. */
#pragma once

#include "offcpu/accounting.h"
#include "offcpu/thread_snapshots.h"
#include "record/cold_walk.h"
#include "record/stack_merge.h"
#include "record/step_check.h"
#include "record/thread_names.h"
#include "source/source.h"

struct replay {
	const struct record_options *options;
	struct source *source;
	struct profile *profile;
	struct process_table processes;
	struct symbolizer symbolizer;
	struct stack_merge stack_merge;
	struct thread_names thread_names;
	struct accounting accounting;
	struct thread_snapshots thread_snapshots;
	u64 start_time; /* of the profile */
	u64 stop_time;	/* of the run; all ones until that is known */
	u64 nr_samples;
	u64 nr_swept;		  /* of those */
	u64 statistics[NR_STATS]; /* of the whole run */
	u32 max_kernel_frames;
	bool stopped; /* the source has no more samples to take */

	struct batch batch;
	size_t next_event;
	VEC(stack_copy) stack_copies; /* the sweeper's, and then by CPU */
	struct walk walk;
	u64 prune_time;
};

void replay_init(struct replay *replay, struct source *source, struct profile *profile);
void replay_deinit(struct replay *replay);

/* Plays what the source has ready. */
void replay_batch(struct replay *replay);

/* Now and then, lets go of what has ended or takes too much memory. */
void replay_prune(struct replay *replay);

/* Gives the profile the names that could not be had before. */
void replay_settle_names(struct replay *replay);

/* Empties the profile, and forgets all that refers to it. The names must have been settled. */
void replay_restart(struct replay *replay);

/* As profile_clear_samples(), but waits that go on keep their stacks. */
void replay_clear_samples(struct replay *replay);

/* Settles the names for good. */
void replay_finish(struct replay *replay);
