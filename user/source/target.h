/* SPDX-License-Identifier: BSD-2-Clause */
/* The tasks to profile: this finds them, tells the source, and notices when they have ended. */
#pragma once

#include "process/cgroup.h"
#include "process/process.h"
#include "source/source.h"

struct target_task {
	u32 id;
	u32 pid;
	u64 start_ticks;
};

struct target {
	const struct record_options *options;
	VEC(struct target_task) tasks; /* those named by the options */
	struct cgroup cgroup;	       /* has ID 0 unless the target is a cgroup */
	bool was_populated;
};

/* Fails if a task does not exist. */
int target_init(struct target *target, const struct record_options *options, struct error *error);
void target_deinit(struct target *target);

/* Marks the processes that exist now, and reads their mappings. The source adds the later ones. */
void target_enrol(struct target *target, struct source *source, struct process_table *processes);

/* Never true for a started command, whose end its parent learns from wait(). */
bool target_has_ended(struct target *target, const struct source *source);
