/* SPDX-License-Identifier: BSD-2-Clause */
/* What to sample, and how. */
#pragma once

#include "process/procfs.h"
#include "profile/metadata.h"
#include "runtime/eval_spec.h"
#include "source/event.h"

#define MAX_DEPTH_LIMIT 16384

struct record_options {
	/* The target: one of these. */
	id_list pids;
	id_list tids;
	u32 launched_pid; /* a child of ours that has not yet done its exec */
	const char *cgroup;
	const char *container;
	bool all;

	bool follow_children;
	enum profile_mode mode;
	const struct event *event;
	/* At most one is set. With neither, every event is counted, and a subsample gets stacks. */
	u64 period;	     /* nanoseconds between samples */
	u64 event_period;    /* events between samples */
	u64 duration;	     /* 0 for no limit */
	u64 memory_interval; /* 0 to choose by the target and the cost */
	u64 max_depth;
	u64 buffer_size;	      /* 0 to choose by the rate and the number of CPUs */
	u64 memory_limit;	      /* for tables and symbols */
	VEC(const char *) debug_dirs; /* ends with NULL */
	eval_spec_list eval_specs;
	/* These have a bit for each enum runtime_kind. */
	u32 ignored_runtimes;  /* those whose frames are not read */
	u32 expected_runtimes; /* those to be ready for before they are met */
	bool force;	       /* run on a kernel that is refused */

	/* What the outputs need. Nothing else is collected. */
	bool kernel_stacks;
	bool user_stacks;
	bool interpreters;
	bool lines;
	bool process_ids;
	bool thread_ids;
	bool thread_names; /* as the runtimes have them; needs @thread_ids and @interpreters */
	bool command_lines;
	bool cgroups;
	bool details; /* frames' offsets, processes' parents, and what the run costs */
	bool timeline;
	bool is_live; /* some output is written while the run goes on */
	bool snapshot;
	bool memory; /* the resident sizes of the processes */
};
