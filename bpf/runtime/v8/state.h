/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The loop state of the V8 walker. */
#pragma once

#include "bpf/abi/sample.h"

/* What the code at an address is. */
enum v8_site {
	V8_UNKNOWN,
	V8_STUB, /* a builtin, the interpreter included, or other code that is no function's own */
	V8_BASELINE,
	V8_OPTIMIZED,
	V8_REGEXP,
};

/* What the walk does next with the current frame. */
enum v8_phase {
	V8_AT_FRAME,   /* find out what it is */
	V8_SEEKING,    /* search the stack for the place in its code that has called the leaf */
	V8_IN_INLINED, /* add the functions that are compiled into it */
};

#define V8_TABLE_SIZE 1024
#define V8_MAX_PIECES 16
#define V8_MAX_INLINED 16 /* by Maglev, which goes less deep than TurboFan */

struct v8_translation {
	__u64 at, basis; /* the next operation of each */
	__u32 nr_repeated, nr_skipped;
	__u32 operands[6];
	__u32 nr_frames, nr_wanted;
	__u32 depth; /* the result of v8_find_exit() */
	struct v8_translated {
		__s32 offset; /* in its bytecode */
		__u32 literal;
	} frames[V8_MAX_INLINED] __attribute__((aligned(8))), other[V8_MAX_INLINED];
};

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): each step has its fields together */
struct v8_walk {
	__u64 process;	    /* a hash of its identity */
	__u64 owner;	    /* the same of the isolate, which is part of every key of a memo */
	__u64 version;	    /* of a memo that relies on a code note having been sent */
	__u64 address_bits; /* for arch_code_address() */
	__u64 isolate;	    /* or 0 */
	__u64 builtins;	    /* the isolate's copy */
	__u64 locals;	    /* the thread's, among which the isolate is */
	__u32 slot;	    /* where in them it is being sought */

	__u64 pc, fp;
	__u64 sp;      /* of the first frame; later, a bound below the frame pointer */
	bool is_first; /* of its bridge, so that @pc may be that of a callee without a frame */
	bool is_exact; /* it was interrupted */
	bool is_in_wasm;
	enum v8_phase phase;
	__u64 leaf;	   /* the code ID of such a callee, until its caller's place is known */
	__u64 live_offset; /* the interpreter's register, if it was interrupted in this frame */
	__u32 nr_sought;   /* the places that have been tried for its return address */
	__u32 return_register;
	bool has_sp;

	/* The results of v8_find_site(). */
	__u64 position; /* a SourcePosition */
	__u32 optimization;
	struct {
		__u64 header; /* the object that has the instructions */
		__u64 object; /* the Code */
		__u64 start;
		__u64 data; /* of deoptimization, or a baseline function's bytecode */
		__u64 positions;
		__u32 size;
		__u32 kind;
	} code;
	struct {
		__u64 offset; /* of an instruction of Maglev's */
		struct v8_neighbor {
			__u32 distance;
			__u32 exit;
		} before, after;   /* the nearest that have exits */
		__u64 field_sizes; /* of a safepoint */
		__u64 exits, nr_eager;
		__u64 step; /* of the search for checks */
	} near;
	struct v8_translation translation;
	__u64 scan;		/* the next header that is tried */
	__u64 scan_floor;	/* where the part that has been read starts */
	__u64 searched_in_vain; /* bytes, in this walk */

	/* The results of v8_identify(). */
	struct {
		__u64 fp; /* of the frame that has it, or 0 */
		__u64 key;
		__u64 data;
		__u64 name;
		bool has_script;
	} function;
	struct {
		__u64 pointer; /* as the function has it */
		__u64 object;
		__u64 name;
		__u32 id;
	} script;
	struct v8_source source;

	struct {
		__u64 pieces[V8_MAX_PIECES]; /* the strings that are still to come */
		__u32 nr_pieces;
		__u32 skipped, limit; /* of the next piece, if it is the parent of a slice */
		__u32 width;
		__u32 size; /* the bytes that have been written */
	} text;

	struct {
		__u64 at, end;
		__u64 start;	      /* of the part that is in @words */
		__s64 offset, wanted; /* in the code: of the last entry, and of the one sought */
		__u64 value;	      /* that entry's position, or a number of bytecodes */
		bool has_failed;
		__u64 words[V8_TABLE_SIZE / sizeof(__u64) + 1];
	} table;
};

#define V8_TYPE_CACHE_BITS 5

struct v8_cache {
	struct v8_known_map {
		__u64 key;
		__u64 type;
	} maps[1 << V8_TYPE_CACHE_BITS];
	__u64 shared_map; /* of the last function that has been read */
	__u64 code_map;	  /* of the last code */
	__u64 owner;	  /* of the last isolate, which has this copy of the builtins */
	__u64 builtins;
	__u8 bytecode_sizes[V8_OPERAND_WIDTHS * V8_MAX_BYTECODES];
};

struct v8_cached_code {
};
