/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Finds where each run of Java frames starts and ends, and tells the native walk. */
#pragma once

#include "bpf/runtime/hotspot/settle.h"
#include "bpf/runtime/hotspot/thread.h"

#define HOTSPOT_IN_JAVA 8 /* a JavaThreadState */
#define HOTSPOT_LEAF_CALL_WORDS 512

static __always_inline bool hotspot_begin_bridge(struct scratch *scratch, __u64 start)
{
	struct hotspot_walk *h = &scratch->walker.hotspot;

	h->floor = (start & ~BRIDGE_EXACT) - 1;
	h->is_first = true;
	return begin_bridge(scratch, start);
}

/* Moves to the frame in a JavaFrameAnchor. Returns false if there is none further out. */
__noinline int hotspot_read_anchor(struct interp_walker *w, __u64 anchor)
{
	struct hotspot_frame *frame;

	if (!w || !anchor || !read_object(w->object, anchor, sizeof(*frame)) ||
	    w->object[0] <= w->hotspot.floor)
		return false;
	frame = &w->hotspot.frame;
	*frame = (struct hotspot_frame){ .sp = w->object[0],
					 .pc = w->object[1],
					 .fp = w->object[2] };
	if (!frame->pc)
		frame->pc = hotspot_code_address(w, stack_word(w, frame->sp - 8));
	w->hotspot.is_exact = false;
	return hotspot_heap_of(w, frame->pc) != NULL;
}

static __always_inline bool hotspot_follow_anchor(struct scratch *scratch, __u64 anchor)
{
	struct interp_walker *w = &scratch->walker;
	__u64 start;

	if (!hotspot_read_anchor(w, anchor))
		return false;
	start = w->hotspot.frame.sp - ARCH_HOTSPOT_ANCHOR_SLACK;
	/* Starting at or below the floor, it would take in frames of another compiler's code. */
	return hotspot_begin_bridge(scratch,
				    start > w->hotspot.floor ? start : (w->hotspot.floor | 7) + 1);
}

/* C has called the current frame, which ends with @record. @anchor may be 0. */
static __always_inline bool hotspot_return_to_c(struct scratch *scratch, __u64 record, __u64 anchor)
{
	struct hotspot_walk *h = &scratch->walker.hotspot;

	if (record != BRIDGE_FRAMELESS)
		h->floor = record;
	h->phase = HOTSPOT_AT_FRAME;
	return end_bridge(scratch, record) && hotspot_follow_anchor(scratch, anchor);
}

static __always_inline __u64 hotspot_thread_anchor(struct interp_walker *w)
{
	return hotspot_find_thread(w) ? w->hotspot.thread + w->layout.hotspot.thread_anchor : 0;
}

/*
 * Java calls some C functions as leaves, and sets no anchor for them. A cold walk has not yet got
 * through those, so this looks for the return address. It may find a stale one, which the native
 * walk will then refuse. With a link register, that address does not give the stack pointer.
 */
static __always_inline bool hotspot_find_leaf_call(struct scratch *scratch)
{
	struct interp_walker *w = &scratch->walker;
	struct hotspot_walk *h = &w->hotspot;

	if (ARCH_REG_LR != UNWIND_NO_REG || !h->thread ||
	    (__u32)read_word(w, h->thread + w->layout.hotspot.thread_state) != HOTSPOT_IN_JAVA)
		return false;
	h->frame.sp = scratch->unwinder.state.regs.r[ARCH_REG_SP];
	hotspot_start_guessing(w, true);
	hotspot_guess_scan(w, h->frame.sp, 0, true);
	h->scan.words_left = HOTSPOT_LEAF_CALL_WORDS;
	h->left_size = 0;
	if (!hotspot_settle(w))
		return false;
	h->frame = h->guess.frame;
	h->is_exact = false;
	return hotspot_begin_bridge(scratch, h->scan.slot | BRIDGE_EXACT);
}

/* Starts where the native walk has stopped, if that is in Java, or else at the last Java frame. */
static __always_inline bool hotspot_find_first_frame(struct scratch *scratch)
{
	const struct unwind_state *state = &scratch->unwinder.state;
	struct interp_walker *w = &scratch->walker;
	struct hotspot_walk *h = &w->hotspot;
	enum walk_end end = scratch->sample.end;

	h->address_bits = state->initial_sp | state->far_bits;
	if ((end == WALK_PAUSED || end == WALK_COLD) && !state->sp_is_lost &&
	    hotspot_heap_of(w, state->regs.pc)) {
		h->frame = (struct hotspot_frame){ state->regs.pc, state->regs.r[ARCH_REG_SP],
						   state->saved_at[UNWIND_FP] ?
							   0 :
							   state->regs.r[ARCH_REG_FP] };
		h->is_exact = state->interrupted;
		return hotspot_begin_bridge(scratch, h->frame.sp);
	}
	h->floor = w->regs.r[ARCH_REG_SP] - 1;
	if (end == WALK_PAUSED && !hotspot_heap_of(w, state->regs.pc) && !state->sp_is_lost)
		h->floor = state->regs.r[ARCH_REG_SP] -
			   (ARCH_REG_LR != UNWIND_NO_REG && state->interrupted);
	if (end == WALK_ENTRY)
		return false;
	return hotspot_follow_anchor(scratch, hotspot_thread_anchor(w)) ||
	       (end == WALK_COLD && hotspot_find_leaf_call(scratch));
}
