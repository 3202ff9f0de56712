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

/* The pages that came with a cold sample, in rising order of address. */
typedef VEC(struct stack_page) stack_copy;

/* For struct settings. */
u64 walk_probe_far_bits(void);

/* All 0 if no file of @mappings is a runtime whose generated code has rules of its own. */
struct jit_runtime walk_find_jit(u32 pid, const mapping_list *mappings);

/* The cold path: goes on from where BPF stopped, by the same steps, up to @max_depth frames in all.
 */
void walk_resume(struct walk *walk, const struct unwind_state *state, const stack_copy *stack,
		 u32 pid, const mapping_list *mappings, u32 max_depth);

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
