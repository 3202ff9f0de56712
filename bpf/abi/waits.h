/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* What the BPF program tells user space of waits, besides their samples. */
#pragma once

#include "bpf/abi/sample.h"

#define SUBSAMPLE_WINDOW_BITS 26 /* waits are picked in windows of 67 ms */

/* From this age, a wait that stands for itself alone goes into the profile while it lasts. */
#define LONG_WAIT 100000000ULL

enum clock_event {
	CLOCK_CLAIMED, /* a wait that was picked now stands for itself alone */
	CLOCK_WOKEN,   /* from a long wait that is claimed, and now waiting for a CPU */
	CLOCK_QUEUED,  /* still asleep, it has been put in the queue for its interpreter's lock */
	CLOCK_SWITCHED_IN, /* after a wait that was picked or claimed */
	CLOCK_STOPPED,	   /* the thread has ended or left the target, or the run is over */
};

struct clock_note {
	struct record_header header;
	__u64 since; /* when the run or wait began */
	__u64 woken; /* or 0 */
	__u64 time;
	__u64 ran;	/* by @since */
	__u64 nr_waits; /* that had ended by then */
	__u32 clock;
	__u8 event; /* enum clock_event */
	__u8 state; /* enum wait_state */
	bool is_claimed;
};

/*
 * What a sweep lists for a wait whose stack is wanted; MAX_KERNEL_FRAMES words follow. The sample
 * has its kernel stack. It has a user stack if its end says so, and only then is the rest set.
 */
struct swept_thread {
	struct unwind_regs regs;
	struct user_thread thread;
	struct stack_bounds stacks;
	struct probed_returns probed;
	__u64 arguments_start;
	__u64 arguments_end;
	__u64 title_end;
	struct sample sample;
};
