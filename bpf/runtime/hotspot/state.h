/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The loop state of the HotSpot walker. */
#pragma once

#include "bpf/abi/sample.h"

/* A physical frame. Its stack pointer is as the frame left it, before any callee extended it. */
struct hotspot_frame {
	__u64 pc;
	__u64 sp;
	__u64 fp;
};

/* A frame that may be the next. */
struct hotspot_guess {
	struct hotspot_frame frame;
	__u64 callee;	  /* a Method that has been entered from it but has no frame yet, or 0 */
	bool is_targeted; /* it counts only if its call leads into the blob that is being left */
};

#define HOTSPOT_MAX_GUESSES 16

/* The first half of a PcDesc. */
struct hotspot_pc_desc {
	__s32 offset; /* in the code */
	__u32 scope;
};

enum hotspot_site_kind {
	HOTSPOT_NO_SITE,
	HOTSPOT_INTERPRETER,
	HOTSPOT_CALL_STUB, /* by which C calls Java */
	HOTSPOT_COMPILED,
	HOTSPOT_STUB,
};

/* What the walk does next with the current frame. */
enum hotspot_phase {
	HOTSPOT_AT_FRAME,   /* find out what it is */
	HOTSPOT_IN_SCOPES,  /* add the methods that are compiled into it */
	HOTSPOT_AT_GUESSES, /* settle on its caller */
};

#define HOTSPOT_CODE_BEFORE 64
#define HOTSPOT_CODE_AFTER 8

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): each step has its fields together */
struct hotspot_walk {
	__u64 process;	    /* a hash of its identity, which is part of every key of a memo */
	__u64 epoch;	    /* changes whenever a class may have been unloaded */
	__u64 address_bits; /* for arch_code_address() */

	struct hotspot_frame frame;
	__u64 floor;	/* the last frame's record, above which the next one's must lie */
	__u64 leaf_bcp; /* the interpreter's register, if the frame was interrupted */
	bool is_first;	/* of its bridge, so that it may not be as HotSpot describes it */
	bool is_exact;	/* it was interrupted */
	enum hotspot_phase phase;
	__u32 scope;	    /* the next to add */
	bool skips_inlined; /* the scope is in doubt, so only its outermost method is added */

	/* The results of hotspot_find_site(). */
	__u64 block;	  /* the heap block that @blob holds, or 0 */
	__u64 stamp;	  /* of that blob, as hotspot_blob_stamp() has it */
	__u64 frame_size; /* in bytes, with the frame's record; or 0 if the blob does not say */
	bool is_nmethod;
	__u32 site_scope; /* of the next PcDesc, or 0 */
	struct {
		__u64 pc;
		__u64 heap;
		__u64 map; /* of the heap's segments */
		__u64 segment;
		__u64 pc_descs;
		__u32 offset, low, high;
		struct hotspot_pc_desc before, after;
		bool is_found;
	} search;

	struct {
		__u32 at; /* an offset in the code */
		__u32 length;
		bool is_in_loop, has_poll, returns;
	} path; /* of hotspot_choose_scope() */

	/* The results of hotspot_read_method(), besides the code's ID. */
	__u64 bytecode;
	__u32 bytecode_size;
	struct hotspot_unread names;
	__u64 name_addresses[3];
	__u32 name_sizes[3];
	__u64 hash;

	struct hotspot_guess guesses[HOTSPOT_MAX_GUESSES];
	__u32 nr_guesses;
	__u32 next_guess;
	struct hotspot_guess guess; /* the current one */
	struct {
		__u64 slot;
		__u64 fp; /* or 0 if it is saved below the return address */
		__u32 words_left;
		bool is_targeted;
	} scan; /* of the stack for a return address, once the guesses are used up */
	struct {
		__u32 at; /* the next instruction, from the guess's pc */
		__s32 popped, jump;
	} pushes;
	__u64 left_start, left_size; /* the blob that is being left; the size is 0 for C */
	bool skips_frames;	     /* the guesses are of some frame further out */
	bool is_leaving_stub;
	bool is_settled;

	__u64 thread; /* the JavaThread */
	__u32 thread_slot;
	__u32 number_at, number; /* of hotspot_read_number() */
	__u64 code[(HOTSPOT_CODE_BEFORE + HOTSPOT_CODE_AFTER) / sizeof(__u64)]; /* around a pc */
	__u64 blob[HOTSPOT_BLOB_SIZE / sizeof(__u64)];
};

#define HOTSPOT_MAX_HEAPS 4

/* Where the last JVM that was sampled has its code. None of this changes once it runs Java. */
struct hotspot_cache {
	__u64 process;
	struct hotspot_heap {
		__u64 start;
		__u64 size;
		__u64 segments;
	} heaps[HOTSPOT_MAX_HEAPS];
	__u64 interpreter, interpreter_size;
	__u64 call_stub_return;
	__u64 java_heap;
	__u32 segment_shift;
	__u32 continuation;  /* the offset of that field in a JavaThread, or 0 until it is known */
	__s32 thread_offset; /* from the thread pointer, where the last JavaThread was found */
};

struct hotspot_cached_code {
};
