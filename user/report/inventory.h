/* SPDX-License-Identifier: BSD-2-Clause */
/* The processes, threads and files that a profile has samples of, each with the heaviest first. */
#pragma once

#include "profile/state.h"

struct inventory_entry {
	u64 weight;	/* for a file, of the samples whose last frame is in it */
	u32 id;		/* of the module; or of the thread, or of a process's first thread */
	u32 nr_threads; /* of a process */
};

typedef VEC(struct inventory_entry) inventory_list;

struct inventory {
	inventory_list processes; /* a process that runs a second program counts twice */
	inventory_list threads;	  /* only threads that have an ID */
	inventory_list files;
	struct resident resident;
	u64 states[NR_STATES]; /* the weight of each state */
	u64 nr_stacks;	       /* told apart by thread and by line */
};

void inventory_init(struct inventory *inventory, const struct profile *profile);
void inventory_deinit(struct inventory *inventory);
