/* SPDX-License-Identifier: BSD-2-Clause */
/* A sample's native user stack, as user space completes and checks it. */
#pragma once

#include "bpf/abi/sample.h"
#include "process/mapping.h"

struct walk {
	VEC(struct native_frame) frames; /* leaf first */
	enum walk_end end;
	bool is_coroutine; /* the last frame is not on the thread's own stack */
	u64 end_sp;	   /* the stack pointer of the first frame that was cut off */
};

/* The next instruction that the frame will run. */
static inline u64 resume_address(const struct native_frame *frame)
{
	return frame->pc + !frame->is_exact;
}

/* Keeps the first @count frames, and records @end as the reason. */
void walk_cut(struct walk *walk, size_t count, enum walk_end end);

/*
 * Cuts the stack where it can no longer be trusted: at an address that was not known as code at
 * @time, and after any of the first @nr_kernel_steps frames whose mapping is newer than the unwind
 * tables that BPF had, which date from @as_of.
 */
void walk_verify(struct walk *walk, const mapping_list *mappings, size_t nr_kernel_steps, u64 as_of,
		 u64 time);

/* Drops a root frame that was never called: the start of the function above it, seen twice. */
void walk_drop_false_root(struct walk *walk, const mapping_list *mappings);
