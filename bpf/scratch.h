/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * The memory in which one CPU builds a sample. User space needs only its size.
 *
 * Everything that a loop changes lives here, and a bpf_loop() context holds nothing but pointers:
 * the verifier of Linux 6.1 takes a context's first values for constants, and removes the branches
 * that later rounds would take.
 */
#pragma once

#include "bpf/shared.h"
#include "frame.h"

#define RULE_CACHE_BITS 11

struct cached_rule {
	__u64 address;
	__u32 version; /* of the process_code that it was found through */
	struct unwind_rule rule;
};

struct unwinder {
	struct unwind_state state;
	struct process_code code;

	/* The window shows @window_size bytes of the stack, from @window.address on. */
	__u64 window_size;
	__u64 word; /* the result of a read that missed the window */

	/* A binary search in progress: the answer is in [low, high]. */
	__u32 low;
	__u32 high;
	__u64 wanted;

	struct unwind_rule found;
	struct arch_signal_context signal_context;
	struct stack_page window;
	struct cached_rule cache[1 << RULE_CACHE_BITS];
};

struct scratch {
	struct unwinder unwinder;
	__u64 nr_words;	      /* in use behind the sample */
	struct sample sample; /* last, and followed by settings.sample_words */
};
