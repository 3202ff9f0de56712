/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Walks the Java frames of a thread. They share its native stack, and each run of them is a bridge
 * for the native walk (see bpf/unwind/bridge.h). A run ends at the call stub, through which C has
 * called Java. The stub leads to an anchor, which is the last Java frame of the next run.
 */
#pragma once

#include "bpf/runtime/hotspot/leaf.h"
#include "bpf/runtime/hotspot/scope.h"
#include "bpf/runtime/hotspot/stubs.h"
#include "bpf/runtime/hotspot/thread_name.h"

#define HOTSPOT_OWN_STUB_SIZE 32

/* Each frame takes a round, and so do the step from it and the ends of its bridge. */
#define HOTSPOT_ROUNDS_PER_FRAME 4

/* Moves to the caller of a whole frame, which ends with a record at @record. */
static __always_inline void hotspot_step(struct interp_walker *w, __u64 record, __u64 sp)
{
	struct hotspot_walk *h = &w->hotspot;

	h->frame.sp = sp;
	h->frame.fp = frame_slot(w, record);
	h->frame.pc = hotspot_code_address(w, frame_slot(w, record + 8));
	h->floor = record;
	h->is_first = h->is_exact = false;
}

static __always_inline bool hotspot_walk_interpreted(struct scratch *scratch)
{
	struct interp_walker *w = &scratch->walker;
	struct hotspot_walk *h = &w->hotspot;
	int index = hotspot_read_interpreted(w, h->frame.fp);

	if (index == HOTSPOT_NO_INDEX)
		return false;
	if (h->leaf_bcp - h->bytecode < h->bytecode_size)
		index = h->leaf_bcp - h->bytecode;
	h->leaf_bcp = 0;
	hotspot_step(w, h->frame.fp, frame_slot(w, h->frame.fp + HOTSPOT_SENDER_SP));
	return add_frame(scratch, index);
}

/* A deoptimized frame keeps its real return address in a slot of its own. */
static __always_inline bool hotspot_undo_deoptimization(struct interp_walker *w)
{
	struct hotspot_frame *frame = &w->hotspot.frame;

	if (!hotspot_is_deoptimized(w, frame->pc))
		return true;
	frame->pc = stack_word(w, frame->sp + hotspot_blob_field(__s32, w, nmethod_orig_pc));
	return frame->pc - w->hotspot.block < hotspot_block_size(w) &&
	       hotspot_find_site(w, frame->pc) == HOTSPOT_COMPILED;
}

/* An nmethod has a short stub for each call that may lead to the interpreter, or far away. */
static __always_inline bool hotspot_leave_own_stub(struct interp_walker *w, const __u64 *r)
{
	__u64 caller = hotspot_code_address(w, arch_hotspot_leaf_return(w, r));
	struct hotspot_walk *h = &w->hotspot;

	if (caller - h->block >= h->frame.pc - h->block || hotspot_is_in_prologue(w, h->frame.pc) ||
	    h->frame.pc - hotspot_call_target(w, caller) >= HOTSPOT_OWN_STUB_SIZE)
		return false;
	h->frame.pc = caller;
	h->frame.sp += ARCH_RULE_NO_FRAME.cfa_offset;
	h->is_exact = false;
	return true;
}

static __always_inline bool hotspot_leave_slow_path(struct interp_walker *w)
{
	struct hotspot_walk *h = &w->hotspot;

	h->guess.frame = h->frame;
	if (!hotspot_undo_pushes(w))
		return false;
	h->frame = h->guess.frame;
	h->is_exact = false;
	return true;
}

/* The first frame of a bridge may not be whole. Any other is, and needs no guess. */
__noinline int hotspot_start_compiled(struct scratch *scratch)
{
	struct interp_walker *w;
	struct hotspot_walk *h;
	__u64 code;

	if (!scratch)
		return false;
	w = &scratch->walker;
	h = &w->hotspot;
	/* Stubs and handlers lie beyond the last address that is described. */
	if (!h->site_scope) {
		if (!h->is_exact && !hotspot_undo_deoptimization(w))
			return false;
		if (h->is_exact && hotspot_leave_own_stub(w, scratch->unwinder.state.regs.r))
			return true;
		if (h->is_first && !h->site_scope && hotspot_leave_slow_path(w))
			return true;
	}
	h->scope = h->site_scope;
	h->phase = HOTSPOT_IN_SCOPES;
	if (!h->is_first)
		return true;

	hotspot_choose_scope(w, h->frame.pc + h->is_exact);
	if (hotspot_is_in_prologue(w, h->frame.pc))
		h->scope = 0;
	hotspot_start_guessing(w, false);
	hotspot_guess_scan(w, h->frame.sp + h->frame_size, 0, true);
	if (!h->is_exact) {
		hotspot_guess_whole(w, 0);
		return true;
	}
	code = hotspot_read_code(w, h->frame.pc);
	if (!arch_hotspot_guess_compiled(w, scratch->unwinder.state.regs.r, code))
		h->scope = 0;
	return true;
}

static __always_inline bool hotspot_walk_scope(struct scratch *scratch)
{
	struct interp_walker *w = &scratch->walker;
	struct hotspot_walk *h = &w->hotspot;
	__u64 sp = h->frame.sp + h->frame_size;

	if (!hotspot_read_scope(w, h->scope))
		return false;
	w->code_id = w->memo[0];
	h->scope = w->memo[2];
	if (h->scope)
		return h->skips_inlined || add_frame(scratch, w->memo[1]);
	if (!add_frame(scratch, w->memo[1]))
		return false;
	h->skips_inlined = false;
	h->phase = h->is_first ? HOTSPOT_AT_GUESSES : HOTSPOT_AT_FRAME;
	if (h->is_first)
		return true;
	if (sp == h->frame.sp || !hotspot_is_next(w, sp - FRAME_RECORD_SIZE))
		return false;
	hotspot_step(w, sp - FRAME_RECORD_SIZE, sp);
	return true;
}

__noinline int hotspot_start_interpreter(struct scratch *scratch)
{
	struct interp_walker *w;
	struct hotspot_walk *h;
	const __u64 *r;

	if (!scratch)
		return false;
	w = &scratch->walker;
	h = &w->hotspot;
	r = scratch->unwinder.state.regs.r;
	hotspot_start_guessing(w, false);
	arch_hotspot_guess_interpreter(w, r);
	hotspot_guess(w, h->frame.pc, h->frame.sp, h->frame.fp, 0);
	h->leaf_bcp = r[ARCH_HOTSPOT_BCP];
	h->phase = HOTSPOT_AT_GUESSES;
	return true;
}

static __always_inline bool hotspot_walk_guesses(struct scratch *scratch)
{
	struct interp_walker *w = &scratch->walker;
	struct hotspot_walk *h = &w->hotspot;

	if (!hotspot_settle(w))
		return h->is_leaving_stub && hotspot_give_up_stub(scratch);
	if (h->skips_frames && !add_item(scratch, ITEM_MISSING, 0, 0))
		return false;
	/* A stub may have called another, or been called by a method that had pushed registers. */
	h->is_first = h->is_leaving_stub;
	h->is_exact = false;
	h->frame = h->guess.frame;
	h->phase = HOTSPOT_AT_FRAME;
	if (!h->guess.callee || !hotspot_read_method(w, h->guess.callee))
		return true;
	h->leaf_bcp = 0;
	return add_frame(scratch, 0);
}

static __always_inline bool hotspot_walk_frame(struct scratch *scratch)
{
	struct interp_walker *w = &scratch->walker;
	struct hotspot_walk *h = &w->hotspot;
	__u64 wrapper;

	if (hotspot_is_interpreter(w, h->frame.pc + h->is_exact))
		return h->is_exact ? hotspot_start_interpreter(scratch) :
				     hotspot_walk_interpreted(scratch);
	switch (hotspot_find_site(w, h->frame.pc + h->is_exact)) {
	case HOTSPOT_COMPILED:
		if (h->is_first || !h->site_scope)
			return hotspot_start_compiled(scratch);
		h->scope = h->site_scope;
		h->phase = HOTSPOT_IN_SCOPES;
		return true;
	case HOTSPOT_STUB:
		return hotspot_start_stub(scratch);
	case HOTSPOT_CALL_STUB:
		wrapper = hotspot_wrapper_of(w, h->frame.fp);
		if (!wrapper)
			return false;
		hotspot_vm(w)->process = h->process;
		return hotspot_return_to_c(scratch, h->frame.fp,
					   wrapper + w->layout.hotspot.wrapper_anchor);
	default:
		return false;
	}
}

static long hotspot_walk_round(__u32 round, struct scratch **context)
{
	struct scratch *scratch = *context;
	const struct hotspot_walk *h = &scratch->walker.hotspot;

	if (h->phase == HOTSPOT_AT_GUESSES)
		return !hotspot_walk_guesses(scratch);
	if (h->phase == HOTSPOT_AT_FRAME && !hotspot_walk_frame(scratch))
		return 1;
	return h->phase == HOTSPOT_IN_SCOPES && !hotspot_walk_scope(scratch);
}

/* A walk that fails leaves its bridge without an end, and so the stack is truncated there. */
static __always_inline bool hotspot_walk_thread(struct scratch *scratch)
{
	const struct image_id *image = &scratch->sample.image;
	struct interp_walker *w = &scratch->walker;
	struct hotspot_walk *h = &w->hotspot;

	h->process = mix(mix(mix(w->bias, w->pid), image->start_time), image->exec_count);
	h->block = h->search.pc = h->thread = h->leaf_bcp = 0;
	h->skips_inlined = false;
	h->phase = HOTSPOT_AT_FRAME;
	if (hotspot_vm(w)->process != h->process && !hotspot_read_vm(w))
		return true;
	h->epoch = hotspot_epoch(w);
	if (settings.thread_names && hotspot_read_thread_name(w))
		add_thread_name(scratch, h->thread);
	if (hotspot_find_first_frame(scratch))
		bpf_loop(HOTSPOT_ROUNDS_PER_FRAME * (settings.max_depth + 1), hotspot_walk_round,
			 &scratch, 0);
	return true;
}
