/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Where one build of PyPy keeps what its walker reads.
 *
 * For its own profiler, vmprof, PyPy gives each code object an ID and keeps three things, whether
 * or not that profiler runs: each thread's list of the IDs that it is executing; a map from the
 * JIT's machine code to IDs; and a weak list of all code objects, the only way from an ID to a
 * name.
 */
#pragma once

#include <linux/types.h>

/* What every object of the collector starts with, and so the start of a string or an array. */
struct pypy_header {
	__u32 type;
	__u32 flags;
};

struct pypy_string {
	struct pypy_header header;
	__u64 hash;
	__u64 length; /* of the bytes that follow */
};

struct pypy_array {
	struct pypy_header header;
	__u64 length; /* of the pointers that follow */
};

#define PYPY_WEAK_TARGET 8 /* where a weak reference has its object, or 0 */
#define PYPY_CODE_SIZE 256 /* as much of a code object as is looked at */
#define PYPY_ID_STEP 4
#define PYPY_MAX_HANDLES (1U << 22)

struct pypy_code_layout {
	__u32 type;
	__u32 string_type;
	__u16 id; /* this and the rest are offsets */
	__u16 name;
	__u16 file;
	__u16 first_line;
};

/* The start of a thread's locals. They are in a ring, whose head is not a thread's. */
struct pypy_locals {
	__s32 ready;
	__u64 stack_end;
	__u64 previous;
	__u64 next;
};

struct pypy_layout {
	__u64 threads; /* the head of that ring */
	__u64 handles; /* a pointer to the weak list's array */
	__u64 bss_end; /* the head of the JIT's map is in .bss, where only use makes it stand out */
	__u32 bss_size;
	__u16 locals_id; /* pthread_self() */
	__u16 locals_entry;
	struct pypy_code_layout code;
	bool maps_inlining; /* the JIT's map has the functions that were inlined */
	bool pushes_return; /* a call leaves its return address just below the stack pointer */
};

/* The CODE_LINES of a note whose code object BPF has not found, for user space to look further. */
struct pypy_unfound {
	__u64 handles;
	__u64 id;
	struct pypy_code_layout code;
};

#define PYPY_MAX_INLINED 256
#define PYPY_MAP_HEIGHT 8
#define PYPY_BLOCK_BITS 5
#define PYPY_BLOCK_SIZE 512

/* The walker's state. */
struct pypy_walk {
	__u64 process; /* a hash; IDs are never reused within it */
	__u64 locals;
	__u64 mark; /* an entry that has been passed, to notice a circle by */
	__u64 nr_entries;
	struct pypy_entry {
		__u64 next;
		__u64 value;
		__u64 kind;
	} entry;
	__u64 repeat; /* the ID that the last entry has stood for already */
	__u32 nr_ids; /* of the entry in hand that are still to be added */
	bool needs_caller;
	bool is_sound;

	struct pypy_jit_search {
		__u64 pc;
		__u64 node;
		__u64 links[PYPY_MAP_HEIGHT];
		__u64 too_far; /* the last node that lay beyond @pc */
		__u64 spans;
		__u32 level;
		__u32 native; /* an index into the sample's native frames */
		__u32 offset; /* of @pc in the node's code */
		__u32 at;     /* this and the next count words of @spans */
		__u32 size;
		__u32 code_size;
		bool is_done;
		/* The spans that start with the code. */
		struct pypy_inherited {
			__u32 nr_open; /* at @pc */
			__u32 nr_endless;
			__u32 first_end;
			bool is_settled;
		} inherited;
	} jit;

	struct pypy_code_search {
		struct pypy_unfound wanted;
		__u64 array;
		__u64 length;
		__u64 code;
		__u64 coarse;  /* one more than the next slot of the first pass */
		__u64 nearest; /* the least difference from the ID so far */
		__u64 guess;
		__u64 slot; /* the next of the second pass */
		__s64 direction;
		__u32 nr_probes; /* in this sample */
		bool has_guess;
	} search;

	__u64 block_starts[1 << PYPY_BLOCK_BITS];
	__u64 blocks[1 << PYPY_BLOCK_BITS][PYPY_BLOCK_SIZE / sizeof(__u64)];
	__u64 ids[PYPY_MAX_INLINED]; /* outermost first */
};
