/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The splice decides in which native frame each group of interpreted frames belongs. A group is the
 * frames that one call of an eval function runs, and its anchor is a stack address that the walker
 * found for that call. Each runtime has its own splice rule, because each records something
 * different about where its frames are.
 */
#pragma once

#include "base/types.h"

enum eval_kind {
	NOT_EVAL,
	EVAL,	    /* an eval function of this runtime */
	MAYBE_EVAL, /* from --eval-func, or a part that eval calls; it need not have a group */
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
	bool is_gap;	/* stands for missing frames, any of which may be an eval frame */
	bool is_bridge; /* stands for a run of generated frames: see bpf/unwind/bridge.h */
	/* The splice rule may set these two. */
	bool is_compiled; /* generated code that runs in the eval function's place */
	bool is_idle;	  /* an eval frame that gets no group runs no frames, and shows no [eval] */
};

struct native_stack {
	struct splice_frame *frames; /* leaf first, like the groups */
	size_t count;
	bool complete; /* the frames reach the thread's entry point */
};

#define SPLICE_NOWHERE ((size_t)-1)

struct splice_group {
	u64 anchor;	    /* this field and the next two come from the group's ITEM_ENTRY */
	u32 return_address; /* only the low half */
	bool is_local;	    /* the group ends when the native frame that held its anchor does */
	bool is_outside;    /* no ITEM_ENTRY ends the group, so it may have no eval frame */
	/*
	 * The result: the index of a native frame, the number of native frames if the group lies
	 * beyond the last, or SPLICE_NOWHERE to drop the group.
	 */
	size_t at;
};

/* An interpreted frame, and the index of the native frame that it goes in. */
struct placed_frame {
	u32 at;
	u32 order; /* leaf first */
	u32 frame;
	u64 callee; /* the value of the frame's ITEM_CALLEE, or 0 */
};

/*
 * The argument of a runtime's splice(), which sets @at in each group. Apart from SPLICE_NOWHERE,
 * @at must never decrease from one group to the next. A group goes in an eval frame or a gap or, if
 * the stack shows no eval frame, in the frame that holds its anchor. splice() returns false if the
 * groups and the native frames cannot belong to the same stack.
 */
struct splice {
	const struct runtime_sample *sample;
	struct native_stack stack; /* has at least one frame */
	bool is_coroutine;	   /* the last native frame is not on the thread's own stack */
	struct splice_group *groups;
	size_t nr_groups;
};
