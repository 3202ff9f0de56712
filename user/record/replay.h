/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Replays the source's samples and process events in time order, and adds the samples to a profile.
 *
 * While DWARF is being read, stacks are still unwound as they come, but all records are held back
 * from the profile, so that they keep their order.
 */
#pragma once

#include "offcpu/accounting.h"
#include "offcpu/thread_snapshots.h"
#include "record/cold_walk.h"
#include "record/stack_merge.h"
#include "record/step_check.h"
#include "record/thread_names.h"
#include "source/source.h"

/* What the replay has found out about a sample, by the time that it adds or holds it. */
struct findings {
	u32 thread;
	u32 stack; /* may be deferred */
	struct interp_item fiber;
	u8 end; /* enum walk_end */
	bool has_eval, has_unread, has_deep_kernel, has_gap, is_complete;
};

struct held_record {
	struct findings findings;
	union {
		struct record_header header;
		struct clock_note note;
		struct sample sample; /* without its frames */
	};
};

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
	u64 nr_swept;		  /* the samples among them that the sweeper took */
	u64 statistics[NR_STATS]; /* of the whole run */
	u32 max_kernel_frames;
	bool stopped; /* the source has no more samples to take */

	struct batch batch;
	size_t next_event;
	VEC(stack_copy) stack_copies; /* first the sweeper's, and then one for each CPU */
	struct walk walk;
	u64 prune_time;
	VEC(struct held_record) held;
	u64 nr_held_samples;
	u64 nr_held_complete; /* of those, the ones whose stack is complete */
	u64 reading_since;    /* when the prefetcher began to work for the held records, or 0 */
};

void replay_init(struct replay *replay, struct source *source, struct profile *profile);
void replay_deinit(struct replay *replay);

/* Replays the records that the source has ready. */
void replay_batch(struct replay *replay);

/* Returns whether records are being held, so that the profile is not up to the batch's horizon. */
static inline bool replay_is_behind(const struct replay *replay)
{
	return symbolizer_has_deferred(&replay->symbolizer);
}

/* Waits for the DWARF that is being read, and adds the held records to the profile. */
void replay_catch_up(struct replay *replay);

/* At most once a second, frees processes that have ended, and files beyond the memory limit. */
void replay_prune(struct replay *replay);

/* The replay must not be behind when any function below is called, or replay_deinit(). */

/* Names the JIT frames whose lines of the perf map were written after their samples. */
void replay_settle_names(struct replay *replay);

/*
 * Empties the profile, and drops every cache that refers to it. Call replay_settle_names() first.
 */
void replay_restart(struct replay *replay);

/* Like profile_clear_samples(), but waits in progress keep their stacks. */
void replay_clear_samples(struct replay *replay);

/* Names the remaining frames at the end of the run. */
void replay_finish(struct replay *replay);
