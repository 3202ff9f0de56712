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

#define RULE_CACHE_SIZE 2048
#define RULE_INDEX_BITS 13

struct cached_rule {
	__u64 address;
	__u32 version; /* of the process_code that it was found through */
	struct unwind_rule rule;
};

/*
 * Slots are taken in turn, as rules are missed, so the callers of a frame tend to be in the slots
 * that follow its own. A walk tries the next slot before it asks the index. It then reads memory in
 * a row, where a hash table would miss the processor's caches at every frame.
 */
struct rule_cache {
	struct cached_rule slots[RULE_CACHE_SIZE];
	__u16 index[1 << RULE_INDEX_BITS]; /* from the hash of an address to its slot */
};

struct unwinder {
	struct unwind_state state;
	struct process_code code;

	/* The window shows @window_size bytes of the stack, from @window.address on. */
	__u64 window_size;
	__u64 copy_end; /* for the cold path */
	__u64 word;	/* the result of a read that missed the window */

	__u32 slot;	   /* of the current frame's rule */
	__u32 newest_slot; /* the last that was taken */

	struct search {
		__u32 low;
		__u32 high;
	} search;

	struct unwind_rule found;
	struct arch_signal_context signal_context;
	struct stack_page window;
	struct rule_cache cache __attribute__((aligned(32)));
};

struct scratch {
	struct unwinder unwinder;
	struct {
		struct process_note note;
		char bytes[MAX_COMMAND_LINE + sizeof(__u64)];
	} command_line;
	struct thinning {
		__u64 interval; /* the time, without its low bits */
		__u32 events;	/* in that interval */
		__u32 passed;	/* over, since the last sample */
	} thinning;
	__u64 nr_words;	      /* in use behind the sample */
	struct sample sample; /* last, and followed by settings.sample_words */
};
