/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The splice decides which native frame each group of interpreted frames belongs in. A group is the
 * frames that one call of an eval function runs. Every runtime has a rule of its own for this,
 * since each knows something different about where its frames are.
 */
#pragma once

#include "base/types.h"

enum eval_kind {
	NOT_EVAL,
	EVAL,	    /* of this runtime */
	MAYBE_EVAL, /* the user says so, or it is a part that is called: it need not have a group */
};

enum frame_origin {
	IN_NO_MAPPING,
	IN_RUNTIME, /* in the runtime's own file */
	IN_OTHER_FILE,
	IN_GENERATED_CODE,
};

struct splice_frame {
	u64 pc; /* as in struct native_frame */
	u64 sp;
	enum eval_kind eval;
	enum frame_origin origin;
	bool is_gap; /* it stands for frames that are missing, of which any may be eval frames */
	/* The rule may set these. */
	bool is_compiled; /* it is generated code that runs in the eval function's place */
	bool is_idle;	  /* if it is an eval frame and gets no group, it is running no frames */
};

struct native_stack {
	struct splice_frame *frames; /* leaf first, like the groups */
	size_t count;
	bool complete; /* the frames reach their entry point */
};

#define SPLICE_NOWHERE ((size_t)-1)

struct splice_group {
	u64 anchor;	    /* this and the next two are from its ITEM_ENTRY */
	u32 return_address; /* only the low half */
	bool is_local;
	bool is_outside; /* no ITEM_ENTRY ends it, so it may have no eval frame */
	/* The result: a frame's index; the number of frames, if it is beyond them; or
	 * SPLICE_NOWHERE. */
	size_t at;
};

/* An interpreted frame, and the index of the native frame that it goes in. */
struct placed_frame {
	u32 at;
	u32 order; /* leaf first */
	u32 frame;
	u64 callee; /* of its ITEM_CALLEE, or 0 */
};

/*
 * What a runtime's splice() works on. That sets @at in each group, so that it never falls from one
 * to the next, SPLICE_NOWHERE aside. A group goes in an eval frame or a gap, or if the stack shows
 * no eval frame, wherever its anchor is. It returns false if the two lists cannot be of one stack.
 */
struct splice {
	const struct runtime_sample *sample;
	struct native_stack stack; /* has at least one frame */
	bool is_coroutine;	   /* its last frame is not on the thread's own stack */
	struct splice_group *groups;
	size_t nr_groups;
};
