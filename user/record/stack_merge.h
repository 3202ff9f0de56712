/* SPDX-License-Identifier: BSD-2-Clause */
/* Makes one stack of a sample's native frames and the frames of its interpreters. */
#pragma once

#include "record/code_table.h"
#include "record/symbolizer.h"

/* What is known of one native frame. */
struct merged_frame {
	const struct eval_range *range; /* NULL unless it is an eval frame */
	enum frame_role role;		/* if it is a runtime's generated code */
	bool is_read;	 /* a runtime has said what it is running, which may be nothing */
	bool is_claimed; /* a runtime should have */
};

struct stack_merge {
	struct symbolizer *symbolizer;
	struct eval_search search;
	struct code_table codes;
	struct u64map eval_frames; /* a FRAME_EVAL's number plus one, by the native frame that it
				      follows */

	/* The sample in hand. */
	bool has_eval;
	bool has_unread;
	bool has_gap;		  /* it shows [missing] among its native or its script's frames */
	bool has_outer_frames;	  /* some interpreted frames lie beyond the native ones */
	struct interp_item fiber; /* its ITEM_FIBER, or all 0 */
	VEC(struct merged_frame) natives; /* empty if the process has no eval ranges */
	VEC(struct placed_frame) placed;
	VEC(struct splice_frame) splice_frames;
	VEC(struct splice_group) groups;
};

void stack_merge_init(struct stack_merge *merge, struct symbolizer *symbolizer);
void stack_merge_deinit(struct stack_merge *merge);

/* For when the profile has been emptied. */
void stack_merge_forget_frames(struct stack_merge *merge);

/*
 * Works out where the sample's interpreted frames go. Cuts @walk if there were too many of them, or
 * at the root of a runtime's coroutine.
 */
void stack_merge_place(struct stack_merge *merge, struct process *process,
		       const struct sample *sample, struct walk *walk);

/* Then puts the user frames of both kinds on top of @stack, and returns the new stack. */
u32 stack_merge_push(struct stack_merge *merge, u32 stack, struct process *process,
		     const struct walk *walk);
