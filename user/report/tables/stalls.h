/* SPDX-License-Identifier: BSD-2-Clause */
/* The longest unbroken runs of fibers: while one runs, every other on its thread has to wait. */
#pragma once

#include "report/call_tree.h"
#include "report/spans.h"

/*
 * A stack that is shown. Its weight includes its callees, except those that are shown themselves.
 */
struct hot_stack {
	u32 path; /* a node of the paths in struct stalls */
	u64 weight;
};

struct stall {
	const struct track *track;
	struct span run;
	u64 weight;
	VEC(struct hot_stack) stacks;
};

struct stalls {
	const struct profile *profile;
	const struct view *view;
	VEC(struct stall) rows;
	u64 nr_runs;
	struct call_tree paths; /* has only the stacks of the rows */
	u32 *site_paths;	/* by site: its path plus one */
	frame_list frames;
	track_list tracks;
};

void stalls_init(struct stalls *stalls, const struct profile *profile, const struct view *view);
void stalls_deinit(struct stalls *stalls);

static inline u32 caller_of(const struct stalls *stalls, u32 path)
{
	return call_tree_node(&stalls->paths, path)->parent;
}

/* Returns the nodes of @path that are below its caller @end, leaf first, until the next call. */
const frame_list *path_nodes(struct stalls *stalls, u32 path, u32 end);

/* Why @profile has no fiber runs, as part of a sentence. */
const char *why_no_stalls(const struct profile *profile);
