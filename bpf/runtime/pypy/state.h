/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * The PyPy walker's state. It is in map memory, since the verifier of Linux 6.1 mishandles loop
 * state on the stack.
 */
#pragma once

#include "bpf/runtime/pypy/abi.h"
#include "bpf/runtime/pypy/arch.h"

#define PYPY_MAX_INLINED 256
#define PYPY_RECENT_ITEMS 8
#define PYPY_MAP_HEIGHT 8

#define PYPY_UNKNOWN 0 /* in place of an ID */

/* IDs of code objects, outermost first. */
struct pypy_calls {
	__u32 count;
	__u32 ids[PYPY_MAX_INLINED];
};

/* The modulo is for the verifier. */
#define pypy_call(calls, index) ((calls)->ids[(__u32)(index) % PYPY_MAX_INLINED])

#define PYPY_SITE_CALLS 16 /* as many as fit in a cache line */

/* A call site in generated code, as sites.h caches it. */
struct pypy_site {
	__u64 sum;
	__u64 slot;  /* the address of the GC table's entry for the call's guard */
	__u64 spans; /* the trace's first, or 0 */
	__u32 tag;
	__u16 numbering_size; /* how much of it was decoded */
	__u16 count;
	__s16 ids[PYPY_SITE_CALLS]; /* tagged values */
};

/* What a guard's resume data says of the calls that are in progress there. */
struct pypy_resume {
	__u64 guard;
	__u64 position;
	__u64 locations;
	__u64 constants;
	__u64 virtuals;
	__u64 jit_frame; /* the jitframe that holds the spilled values, or 0 if unknown */
	bool is_live;	 /* the values in registers can be taken from the sampled registers */
	__s32 nr_locations;
	__u32 at;	  /* the next byte of the numbering */
	__u32 nr_items;	  /* how many items have been decoded */
	__u32 pairs_at;	  /* the index of the item that counts the frames */
	__u32 nr_matched; /* how many of @ids have been found */
	bool has_frames;
	bool is_nearby; /* the PC is near this guard, and not at it */
	bool has_unknown;
	bool is_constant; /* all IDs so far were constants, and not read from frames */
	__s32 recent[PYPY_RECENT_ITEMS];
	struct pypy_calls calls;
	__s16 frames[PYPY_MAX_INLINED]; /* @frames and @ids hold tagged values */
	__s16 ids[PYPY_MAX_INLINED] __attribute__((aligned(8))); /* for fewer steps to copy */
};

struct pypy_walk {
	__u64 process; /* a hash that identifies the process, within which IDs are unique */
	__u64 locals;
	__u64 mark; /* an earlier entry, to detect a cycle by Brent's method */
	__u64 nr_entries;
	/* vmprof_stack_t. @value is a code ID, or the stack pointer of generated code. */
	struct pypy_entry {
		__u64 next;
		__u64 value;
		__u64 kind;
	} entry;
	__u32 owner;	  /* the ID that the entry's generated code was compiled for, if known */
	__u32 first_item; /* how many items the sample had before the walk */
	bool is_sound;

	struct pypy_jit_search {
		__u64 pc;
		__u64 frame_pointer; /* may point to the jitframe, unless the GC has moved that */
		__u64 node;
		__u64 links[PYPY_MAP_HEIGHT];
		__u64 too_far; /* the last node that lay beyond @pc */
		__u64 start;   /* this field and the next three describe the trace that holds @pc */
		__u64 spans;
		__u32 nr_words;
		__u32 code_size;
		__u32 level;
		__u32 native;	       /* an index into the sample's native frames */
		bool is_running;       /* the sample interrupted this frame, not a callee */
		bool is_direct_caller; /* this frame's callee is generated code too */
	} jit;

	/* A search of a trace's GC table. @low, @high, @middle and @at are indexes. */
	struct pypy_guard_search {
		__u32 low;
		__u32 high;
		__u32 middle;
		__s32 at;
		__s32 direction;
		__u32 kind; /* the enum pypy_object_kind of the last entry that was read */
		__u64 position;
		__u64 wanted;
		__u64 guard;
	} table;

	struct pypy_chain {
		__u64 reference; /* the link to the next frame that has not been listed */
		__u64 back;	 /* that frame's f_backref and ID, if the frame is not virtual */
		__u64 id;
		__u64 jit_frame; /* its jitframe and guard, if the frame is virtual */
		__u64 guard;
		__u64 wanted_id;
		__u64 wanted_guard;
		__u64 first_deferred; /* the first vmprof entry that the chain has yet to pass */
		__u32 nr_deferred;
		__u32 nr_left; /* how many of the guard's calls remain to be identified */
		bool is_virtual_reference;
		bool is_synced;
		bool is_behind; /* the chain has not been moved past a cached call site */
		bool is_needed; /* an entry has found the chain behind, so the walk starts over */
	} chain;

	/* A comparison of the codemap's spans with a guard's resume data. */
	struct pypy_alignment {
		__u32 at; /* the word index of the next span */
		__u32 guard_offset;
		__u32 nr_common;    /* spans that cover both the PC and the guard */
		__u32 nr_inherited; /* inherited spans that cover the guard */
		__u32 nr_trailing;  /* the guard's innermost calls that have no span */
		__u32 nr_compared;
		bool is_done;
	} alignment;

	struct pypy_code_search {
		struct pypy_unfound wanted;
		__u64 array;
		__u64 length;
		__u64 code;
		__u64 slot;   /* the next to probe */
		__u64 coarse; /* one more than the next slot of the first pass */
		/* The nearest higher and lower IDs so far, and the second pass from each. */
		struct pypy_code_side {
			__u64 distance;
			__u64 slot;
		} sides[2];
		__u32 side;	    /* which of them had the last turn */
		__u32 nr_probes;    /* in this sample */
		bool is_first_pass; /* @slot is one of that pass, and not a prediction */
	} search;

	struct pypy_site site;
	struct pypy_calls calls; /* the current entry's calls that remain to be added */
	struct pypy_calls spans_at_pc;
	struct pypy_calls spans_at_guard;
	struct pypy_resume next; /* the guard after the PC */
	struct pypy_resume other;
};

/* Every walker must define these two types. PyPy's keeps nothing in them. */
struct pypy_cache {
};
struct pypy_cached_code {
};
