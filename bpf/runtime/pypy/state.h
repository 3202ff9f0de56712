/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The state of PyPy's walker. */
#pragma once

#include "bpf/runtime/pypy/abi.h"
#include "bpf/runtime/pypy/arch.h"

#define PYPY_MAX_INLINED 256
#define PYPY_RECENT_ITEMS 8
#define PYPY_MAP_HEIGHT 8
#define PYPY_BLOCK_BITS 5
#define PYPY_BLOCK_SIZE 512

#define PYPY_UNKNOWN 0 /* in place of an ID */

/* The kinds of entry in a thread's list. */
enum {
	PYPY_INTERPRETED = 1,
	PYPY_COMPILED = 3
};

/* IDs of code objects, outermost first. */
struct pypy_calls {
	__u32 count;
	__u32 ids[PYPY_MAX_INLINED];
};

#define pypy_call(calls, index) ((calls)->ids[(__u32)(index) % PYPY_MAX_INLINED])

/* What a guard's resume data says of the calls that are in progress there. */
struct pypy_resume {
	__u64 guard;
	__u64 position;
	__u64 locations;
	__u64 constants;
	__u64 virtuals;
	__u64 jit_frame; /* where its values are, or 0 if that is not known */
	bool is_live;	 /* some of them are in the thread's registers */
	__s32 nr_locations;
	__u32 at;	  /* the next byte of the numbering */
	__u32 nr_items;	  /* that have been read */
	__u32 pairs_at;	  /* the item that counts the frames */
	__u32 nr_matched; /* of @ids */
	bool has_frames;
	bool is_nearby; /* the code is not at this guard */
	bool has_unknown;
	__s32 recent[PYPY_RECENT_ITEMS];
	struct pypy_calls calls;
	__s16 frames[PYPY_MAX_INLINED]; /* this and the next are tagged values */
	__s16 ids[PYPY_MAX_INLINED];
};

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
	__u32 owner; /* the ID that the entry's generated code was compiled for, if known */
	bool is_sound;

	struct pypy_jit_search {
		__u64 pc;
		__u64 frame_pointer; /* may be the JIT frame, unless the collector has moved that */
		__u64 node;
		__u64 links[PYPY_MAP_HEIGHT];
		__u64 too_far; /* the last node that lay beyond @pc */
		__u64 start;   /* this and the next three are of the piece that holds @pc */
		__u64 spans;
		__u32 nr_words;
		__u32 code_size;
		__u32 level;
		__u32 native;	       /* an index into the sample's native frames */
		bool is_running;       /* the sample has interrupted this frame, and not a callee */
		bool is_direct_caller; /* of more generated code */
	} jit;

	/* In the table of a piece's objects. The first four are indexes. */
	struct pypy_guard_search {
		__u32 low;
		__u32 high;
		__u32 middle;
		__s32 at;
		__s32 direction;
		__u32 kind; /* enum pypy_object_kind, of the last that was looked at */
		__u64 position;
		__u64 wanted;
		__u64 guard;
	} table;

	struct pypy_chain {
		__u64 reference; /* to the next frame that has not been listed */
		__u64 back;	 /* this and the next are of that frame, if it exists */
		__u64 id;
		__u64 jit_frame; /* this and the next are of the code that keeps it virtual */
		__u64 guard;
		__u64 wanted_id;
		__u64 wanted_guard;
		__u64 first_behind; /* of the entries that the chain has yet to pass */
		__u32 nr_behind;
		__u32 nr_left; /* of the guard's calls, that are still to be looked for */
		bool is_virtual_reference;
		bool is_in_step;
	} chain;

	/* A comparison of the JIT's map with a guard's resume data. */
	struct pypy_alignment {
		__u32 at; /* counts the words of the spans */
		__u32 guard_offset;
		__u32 nr_common;
		__u32 nr_inherited; /* at the guard */
		__u32 nr_trailing;
		__u32 nr_compared;
		bool is_done;
	} alignment;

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

	struct pypy_calls calls; /* of the entry in hand, that are still to be added */
	struct pypy_calls spans_at_pc;
	struct pypy_calls spans_at_guard;
	struct pypy_resume next; /* the guard after the PC */
	struct pypy_resume other;

	__u64 block_starts[1 << PYPY_BLOCK_BITS];
	__u64 blocks[1 << PYPY_BLOCK_BITS][PYPY_BLOCK_SIZE / sizeof(__u64)];
};

struct pypy_cache {
};
struct pypy_cached_code {
};
