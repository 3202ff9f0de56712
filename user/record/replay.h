/* SPDX-License-Identifier: BSD-2-Clause */
/* Plays batches of samples and events in the order in which they happened, into a profile. */
#pragma once

#include "record/intake.h"
#include "record/naming.h"
#include "record/tables.h"
#include "record/walk.h"

struct sample_counts {
	u64 written;
	u64 complete; /* reached an entry point, or had no user stack */
	u64 cold;
	u64 deep_kernel; /* the kernel's part was cut at its limit */
	u64 by_end[WALK_NR_ENDS];
};

struct replay {
	const struct record_options *options;
	struct profile *profile;
	struct process_table processes;
	struct tables tables;
	struct naming naming;
	struct sample_counts counts;
	u32 max_kernel_frames;

	struct batch batch;
	size_t next_event;
	VEC(stack_copy) stack_copies; /* by CPU */
	struct u64map cold_images;    /* of the processes that await their tables, by ID */
	struct walk walk;
	u64 prune_time;
};

void replay_init(struct replay *replay, const struct record_options *options,
		 struct program *program, struct profile *profile);
void replay_deinit(struct replay *replay);

/* Plays what the intake has ready. */
void replay_batch(struct replay *replay, struct intake *intake);

/* Loads the tables that cold samples have asked for, and lets go of what has ended. */
void replay_update_kernel(struct replay *replay);
