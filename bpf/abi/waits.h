/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The records about waits that the BPF program sends to user space, besides their samples. */
#pragma once

#include "bpf/abi/sample.h"

/*
 * The budgets for subsampling waits are renewed in each window of time. A window spans several
 * sampling periods at 99 Hz, so a budget can be in proportion to the frequency, yet a burst of
 * waits raises the stride only until the window ends. The length is a power of two, so that a shift
 * gives the window's number.
 */
#define SUBSAMPLE_WINDOW_BITS 26 /* 67 ms */

/* A claimed wait that is this old, in ns, goes into the profile while it still lasts. */
#define LONG_WAIT 100000000ULL

enum clock_event {
	CLOCK_CLAIMED,	   /* a sweep has claimed a sampled wait, which now stands for no other */
	CLOCK_WOKEN,	   /* from a long, claimed wait; the thread now waits for a CPU */
	CLOCK_QUEUED,	   /* the sleeping thread has joined its interpreter lock's queue */
	CLOCK_SWITCHED_IN, /* after a wait that was sampled or claimed */
	CLOCK_STOPPED,	   /* the thread has ended or left the target, or the run is over */
};

struct clock_note {
	struct record_header header;
	__u64 since; /* when the run or wait began */
	__u64 woken; /* or 0 */
	__u64 time;
	__u64 ran;	/* the thread's time on a CPU before @since */
	__u64 nr_waits; /* that had ended by then */
	__u32 clock;
	__u8 event; /* enum clock_event */
	__u8 state; /* enum wait_state */
	bool is_claimed;
};

/*
 * What a sweep writes for each wait whose stack user space must read; MAX_KERNEL_FRAMES words
 * follow. @sample has the kernel stack. The other members are set only if the thread has a user
 * stack, which is when sample.end is not WALK_NO_STACK.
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
