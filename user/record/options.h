/* SPDX-License-Identifier: BSD-2-Clause */
/* What to sample, and how. */
#pragma once

#include "process/procfs.h"

#define MAX_DEPTH_LIMIT 16384

struct record_options {
	/* The target: one of these three. */
	id_list pids;
	id_list tids;
	u32 launched_pid; /* a child of ours that has not yet done its exec */

	bool follow_children;
	u64 period;   /* nanoseconds between samples */
	u64 duration; /* 0 for no limit */
	u64 max_depth;
	u64 buffer_size; /* 0 to go by the rate and the number of CPUs */
	bool force;	 /* run on a kernel that is refused */

	/* What is not wanted need not be collected. */
	bool kernel_stacks;
	bool user_stacks;
	bool thread_ids;
};
