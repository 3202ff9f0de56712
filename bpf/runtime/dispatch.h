/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Adds the frames of each interpreter in the process to the sample. Each runtime's walk.h defines:
 *
 *   bool NAME_walk_thread(struct scratch *)
 *	Adds the items of the sampled thread, and returns false if what it read made no sense.
 */
#pragma once

#include "bpf/runtime/interp.h"
#include "runtimes/walk.h"

#define CALL_WALKER(name)                                               \
	if (settings.walkers[RUNTIME_##name] && kind == RUNTIME_##name) \
		return name##_walk_thread(scratch);

static __always_inline bool call_walker(struct scratch *scratch, __u32 kind)
{
	FOR_EACH_RUNTIME(CALL_WALKER)
	scratch->walker.lacks_walker = true;
	return false;
}

static long walk_runtime(__u32 index, struct scratch **context)
{
	struct scratch *scratch = *context;
	struct interp_walker *w = &scratch->walker;
	struct runtime_instance *instance =
		&w->runtimes.instances[w->next_runtime++ % MAX_PROCESS_RUNTIMES];

	if (instance->kind == RUNTIME_NONE ||
	    !add_item(scratch, ITEM_RUNTIME, instance->bias, instance->kind))
		return 1;
	w->layout = globals.layouts[instance->layout % MAX_RUNTIME_LAYOUTS];
	w->bias = instance->bias;
	w->depth = 0;
	w->window_size = 0;

	if (!call_walker(scratch, instance->kind))
		add_item(scratch, ITEM_FAILED, 0, 0);
	return 0;
}

/* The caller must have filled in scratch->walker.thread and scratch->walker.runtimes. */
static __always_inline void prepare_walkers(struct scratch *scratch)
{
	struct interp_walker *w = &scratch->walker;

	scratch->bridges.count = 0;
	w->next_runtime = 0;
	w->header = scratch->sample.header;
	w->pid = scratch->sample.pid;
	w->tid = scratch->sample.tid;
	w->lacks_walker = true;
}

static __always_inline void run_walkers(struct scratch *scratch)
{
	scratch->walker.lacks_walker = false;
	bpf_loop(MAX_PROCESS_RUNTIMES, walk_runtime, &scratch, 0);
}
