/* SPDX-License-Identifier: BSD-2-Clause */
/* Merges a sample's native frames and its interpreted frames into one stack. */
#pragma once

#include "record/code_table.h"
#include "record/symbolizer.h"

/* What is known of one native frame. */
struct merged_frame {
	const struct eval_range *range; /* NULL unless it is an eval frame */
	enum frame_role role;		/* set only for a runtime's generated code */
	bool is_read;	 /* a runtime has reported what this frame runs, which may be nothing */
	bool is_claimed; /* it is an eval frame of a runtime whose frames can be read */
};

/* @stack is what profile_add_call() gave for @callers and @frame, or EMPTY_STACK if unknown. */
struct known_call {
	u32 callers;
	u32 frame;
	u32 stack;
};

struct stack_merge {
	struct symbolizer *symbolizer;
	struct eval_search search;
	struct code_table codes;
	/* The ID of an [eval] frame plus one, by the ID of the native frame that it follows. */
	struct u64map eval_frames;
	const char *bridge_name; /* of the last runtime that has had bridges */
	u32 bridge_frame;
	struct known_call calls[512]; /* the last one pushed at each depth */

	/* The rest describes the current sample. */
	u32 depth; /* the frames that have been pushed */
	bool has_eval;
	bool has_unread;
	bool has_gap;		  /* [missing] is among its native or its interpreted frames */
	bool has_outer_frames;	  /* some interpreted frames lie beyond the native frames */
	struct interp_item fiber; /* its ITEM_FIBER, or all 0 */
	VEC(struct merged_frame) natives; /* empty if the process has no eval ranges */
	VEC(struct placed_frame) placed;
	VEC(struct splice_frame) splice_frames;
	VEC(struct splice_group) groups;
};

void stack_merge_init(struct stack_merge *merge, struct symbolizer *symbolizer);
void stack_merge_deinit(struct stack_merge *merge);

/*
 * Forgets all cached stack IDs and deferred frames. Call this when the profile's samples have been
 * cleared, and when deferred stacks have been resolved.
 */
void stack_merge_forget_stacks(struct stack_merge *merge);

/* Forgets all cached frame and stack IDs. Call this when the profile has been emptied. */
void stack_merge_forget_frames(struct stack_merge *merge);

/*
 * Decides where the sample's interpreted frames go. Cuts @walk at the root of a runtime's
 * coroutine, or where the interpreted frames exceeded the maximum depth.
 */
void stack_merge_place(struct stack_merge *merge, struct process *process,
		       const struct sample *sample, struct walk *walk);

/*
 * After stack_merge_place(), pushes the native and the interpreted user frames onto @stack, and
 * returns the new stack.
 */
u32 stack_merge_push(struct stack_merge *merge, u32 stack, struct process *process,
		     const struct walk *walk);
