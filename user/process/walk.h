/* SPDX-License-Identifier: BSD-2-Clause */
/* A sample's native user stack, as user space completes and checks it. */
#pragma once

#include "bpf/abi/sample.h"
#include "process/mapping.h"

struct walk {
	VEC(struct native_frame) frames; /* leaf first */
	enum walk_end end;
	bool is_coroutine; /* the last frame is not on the thread's own stack */
	u64 end_sp;	   /* that of the first frame that has been cut off */
};

/* Keeps the first @count frames. */
void walk_cut(struct walk *walk, size_t count, enum walk_end end);

/*
 * Cuts the stack where it stops being believable: at an address that was not known as code at
 * @time, and after one of the first @nr_kernel_steps frames whose mapping is newer than the tables
 * that BPF had @as_of.
 */
void walk_verify(struct walk *walk, const mapping_list *mappings, size_t nr_kernel_steps, u64 as_of,
		 u64 time);

/* Leaves out a root that is only a second sighting of the function that it seems to call. */
void walk_drop_false_root(struct walk *walk, const mapping_list *mappings);
