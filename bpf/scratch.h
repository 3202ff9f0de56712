/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * The memory in which one CPU builds a sample. The sweeper has a copy for its walks in user space.
 *
 * For the verifier: everything that a loop changes lives here, and a bpf_loop() context holds
 * nothing but pointers. Linux 6.1 takes a context's initial values for constants, and removes the
 * branches that later iterations would take.
 *
 * Large members come last. An instruction's offset reaches only 32 KiB, so an access beyond that
 * takes three instructions, and the verifier spends microseconds on each at every start.
 */
#pragma once

#include "bpf/abi/lock_queue.h"
#include "bpf/abi/sample.h"
#include "frame.h"
#include "runtimes/state.h"

#define CACHE_LINE 64
#define CACHE_ALIGNED __attribute__((aligned(CACHE_LINE)))

/* bpf/unwind/rule_cache.h explains the two caches of rules. Each has this many pairs of entries. */
#define RULE_CACHE_BITS 9
#define PLAIN_CACHE_BITS 12

struct cached_rule {
	__u64 tag;
	struct unwind_rule rule;
};

/* A caller's rule of the commonest kind. Its base is the stack pointer or the frame pointer. */
struct plain_rule {
	__u64 tag;
	__u16 cfa; /* how far the CFA is above the base */
	__u16 ra;  /* how far the return address is above the base */
	__u16 fp;  /* how far below the CFA the register is saved, or 0 if it is not saved */
	__u8 aux;  /* likewise */
	bool is_on_fp;
};

#define TRAIL_SIZE 512
#define TRAIL_MARKS 256

/* The plain rules of the latest walks, in the order in which they were used. */
struct rule_trail {
	__u64 first_frame;	  /* a hash of the last walk's first caller */
	__u32 start;		  /* where the last walk added its first rule */
	__u32 end;		  /* where the next rule is added */
	__u32 next;		  /* where the current walk expects its next rule */
	__u16 marks[TRAIL_MARKS]; /* by stack pointer: where that frame's rule was last added */
	struct plain_rule rules[TRAIL_SIZE] CACHE_ALIGNED;
};

struct rule_cache {
	struct cached_rule rules[1 << RULE_CACHE_BITS][2];
	struct plain_rule plain[1 << PLAIN_CACHE_BITS][2];
};

#define MAPPING_CACHE_BITS 3

struct cached_mapping {
	struct code_mapping mapping;
	__u32 version; /* of the process_code that lists the mapping */
};

#define RUNTIME_CODE_BITS 6

/* Eight bytes of a runtime's own code, as cached by unwind_read_runtime_code(). */
struct cached_code {
	__u64 address;
	__u64 code;
	__u32 version;
};

#define WINDOW_SIZE (4 * STACK_PAGE_SIZE)

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): the small and the hot come first */
struct unwinder {
	struct unwind_state state;
	struct process_code code;

	/* The window shows @window_size bytes of the stack, from @window.address on. */
	__u64 window_size;
	struct stack_bounds stacks;
	__u64 copy_end; /* where the cold path's current copy ends */
	__u64 word;	/* the result of the last read */

	__u64 salt;		 /* turns an address into its tag in the rule cache */
	__u64 stack_top;	 /* the window need not reach further */
	__u64 sparse_stack_top;	 /* of the last stack that could not be read in one piece */
	struct unwind_rule rule; /* of the current frame */

	bool has_new_code; /* the process may have code that @code does not list */

	/* What this walk has last found among the learned rules. */
	struct learned_lookup {
		__u64 last_tag; /* 0 before the first lookup */
		struct unwind_rule rule;
		bool keeps_frame_pointers;
	} learned;

	struct search {
		__u64 address;
		__u32 low;
		__u32 high;
	} search;

	struct unwind_rule found;
	struct cached_mapping mappings[1 << MAPPING_CACHE_BITS];
	struct arch_signal_context signal_context;
	struct cached_code runtime_code[1 << RUNTIME_CODE_BITS];
	struct rule_trail trail;
	/* The cold path sends @window as a record. The walk reads into the longer @wide_window. */
	union {
		struct stack_page window;
		struct {
			__u8 header[__builtin_offsetof(struct stack_page, words)];
			__u64 words[WINDOW_SIZE / sizeof(__u64)];
		} wide_window;
	} CACHE_ALIGNED;
};

/*
 * Sizes of buffers for an interpreter's memory. For the verifier: they are powers of two, so that a
 * mask can bound an offset.
 */
#define INTERP_OBJECT_SIZE 256
#define INTERP_WINDOW_SIZE 4096

#define INTERP_BLOCK_SIZE 4096
#define INTERP_BLOCK_BITS 5

/* The state of read_clustered(). */
struct interp_blocks {
	__u64 walk; /* counts the walks, and so numbers the current one */
	struct interp_block {
		__u64 start;
		__u64 walk; /* the last that touched the block, which the next two describe */
		__u32 nr_objects;
		bool is_read;
	} slots[1 << INTERP_BLOCK_BITS];
	__u64 words[1 << INTERP_BLOCK_BITS][INTERP_BLOCK_SIZE / sizeof(__u64)];
	/* For the verifier: this is last, so that a whole object fits at any offset in @words. */
	__u64 single[INTERP_OBJECT_SIZE / sizeof(__u64)];
};

#define CODE_CACHE_BITS 10
#define MEMO_WORDS 3

/*
 * Each runtime's state.h defines these structs, of which the last two may be empty:
 *
 *   NAME_walk		the state of one walk, which shares its memory with the other runtimes'
 *   NAME_cache		what the walker keeps from one sample to the next
 *   NAME_cached_code	what the walker keeps about one function, in the code cache
 */
#define RUNTIME_WALK(name) struct name##_walk name;
#define RUNTIME_CACHE(name) struct name##_cache name##_cache;
#define RUNTIME_CODE(name) struct name##_cached_code name;

struct code_slot {
	__u64 key;
	__u64 last_used;
	union {
		FOR_EACH_RUNTIME(RUNTIME_CODE)
	};
} CACHE_ALIGNED;

struct interp_walker {
	struct record_header header; /* the sample's */
	struct process_runtimes runtimes;
	__u64 next_runtime;
	union runtime_layout layout;
	__u64 bias;
	struct user_thread thread;
	struct unwind_regs regs; /* the thread's, before any unwinding */
	__u32 pid;
	__u32 tid;
	__u32 depth;
	bool lacks_walker; /* one of the process's runtimes is still being loaded */
	bool is_urgent;	   /* user space should not wait for its next drain to read the sample */
	__u64 word;
	__u64 memo[MEMO_WORDS];
	__u64 code_id;	 /* of the current frame's function */
	__u64 code_slot; /* that function's index in @code_cache */
	union {
		FOR_EACH_RUNTIME(RUNTIME_WALK)
	};
	__u64 window_start;
	__u64 window_size;
	__u64 object[INTERP_OBJECT_SIZE / sizeof(__u64)];
	__u64 text[INTERP_OBJECT_SIZE / sizeof(__u64)];
	__u64 window[(INTERP_WINDOW_SIZE + INTERP_OBJECT_SIZE) / sizeof(__u64)];
	FOR_EACH_RUNTIME(RUNTIME_CACHE)
	struct interp_blocks blocks;
	struct code_note note;
	__u8 note_bytes[MAX_CODE_TEXTS + MAX_CODE_PART + sizeof(__u64)];
	struct code_slot code_cache[1 << CODE_CACHE_BITS];
};

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): the small and the hot come first */
struct scratch {
	__u64 nr_words;	       /* how many of sample.words are in use */
	__u64 nr_native_words; /* the same, as a paused native walk has left it */
	struct lookup {
		__u64 generation;
		__u64 interval; /* the time, without its low bits */
		__u64 start_time;
		__u32 pid;
		bool has_runtimes;
	} lookup; /* the cached lookup that filled in unwinder.code and walker.runtimes */
	struct event_subsampler {
		__u64 window;  /* the time, without its low bits */
		__u32 events;  /* in that window */
		__u32 skipped; /* events since the last sample */
	} event_subsampler;
	struct sampling_timer {
		__u64 address; /* of its struct hrtimer; 0 until the first tick */
		bool has_run;  /* the sampling program has run in the current tick */
	} timer;
	struct {
		__u64 handler_since; /* 0 unless an interrupt handler is running */
		bool in_softirq;
	} idle; /* what the idle task is doing */
	struct wait_subsampler {
		__u32 window;
		__u32 count; /* of the waits in that window */
		__u64 random;
	} wait_subsampler;
	struct lock_poll lock_poll;
	struct unwinder unwinder;
	struct interp_walker walker;
	struct rule_cache rules CACHE_ALIGNED;
	struct bridges bridges;
	struct {
		struct process_note note;
		char bytes[MAX_COMMAND_LINE + sizeof(__u64)];
	} command_line;
	struct sample sample; /* last, and followed by settings.sample_words */
};

/* The size of a struct scratch with room for @words, such that each of an array is aligned. */
static inline __u32 scratch_size(__u32 words)
{
	return (sizeof(struct scratch) + words * sizeof(__u64) + CACHE_LINE - 1) & -CACHE_LINE;
}
