/* SPDX-License-Identifier: BSD-2-Clause */
/* The tasks that were asked for: finding them, telling the source, and noticing that they have
 * ended. */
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
	struct cgroup cgroup;	       /* its ID is 0 unless that is the target */
	bool was_populated;
};

/* Fails if a task does not exist. */
int target_init(struct target *target, const struct record_options *options, struct error *error);
void target_deinit(struct target *target);

/* Marks the processes that exist now, and reads their mappings. The source adds the later ones. */
void target_enrol(struct target *target, struct source *source, struct process_table *processes);

/* Never true for a started command: its parent knows better. */
bool target_has_ended(struct target *target, const struct source *source);
