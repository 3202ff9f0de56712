/* SPDX-License-Identifier: BSD-2-Clause */
/* Plays batches of samples and events in the order in which they happened, into a profile. */
#pragma once

#include "record/intake.h"
#include "record/mixer.h"
#include "record/tables.h"
#include "record/thread_names.h"
#include "record/walk.h"

struct sample_counts {
	u64 written;
	u64 complete; /* reached an entry point, or had no user stack */
	u64 cold;
	u64 deep_kernel; /* the kernel's part was cut at its limit */
	u64 with_eval;	 /* hold an eval frame */
	u64 unread;	 /* of those, lack interpreted frames that a runtime should have given */
	u64 by_end[WALK_NR_ENDS];
};

struct replay {
	const struct record_options *options;
	struct profile *profile;
	struct process_table processes;
	struct tables tables;
	struct runtime_map runtimes;
	struct naming naming;
	struct mixer mixer;
	struct thread_names thread_names;
	struct sample_counts counts;
	u32 max_kernel_frames;
	bool stopped; /* BPF has no more use for tables */

	struct batch batch;
	size_t next_event;
	VEC(stack_copy) stack_copies; /* by CPU */
	struct walk walk;
	u64 prune_time;
};

void replay_init(struct replay *replay, const struct record_options *options,
		 struct program *program, struct profile *profile);
void replay_deinit(struct replay *replay);

/* Plays what the intake has ready. */
void replay_batch(struct replay *replay, struct intake *intake);

/* Now and then, lets go of what has ended or takes too much memory. */
void replay_prune(struct replay *replay);

/* Gives the profile the names that could not be had before. */
void replay_finish(struct replay *replay);
