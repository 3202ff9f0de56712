/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Steps out of the blobs that are no methods. Most were called by Java, and some by C. */
#pragma once

#include "bpf/runtime/hotspot/bridges.h"

#define HOTSPOT_CALL_STUB_REACH 256 /* the stub lies within this of its call's return address */
#define HOTSPOT_UPCALL_PROLOGUE 16  /* bytes of code, after which its frame is linked */

/* A larger blob holds many stubs, and some of those have stale words on top of the stack. */
#define HOTSPOT_SMALL_STUB 1024

static __always_inline bool hotspot_is_upcall(struct interp_walker *w)
{
	return hotspot_blob_field(__u16, w, blob_header_size) == w->layout.hotspot.upcall_size;
}

/* By an upcall stub, C calls Java without JNI. It moves the thread's anchor into its frame. */
static __always_inline __u64 hotspot_upcall_anchor(struct interp_walker *w)
{
	__u64 anchor = w->hotspot.is_first ? hotspot_thread_anchor(w) : 0;

	if (anchor && read_word(w, anchor) > w->hotspot.frame.fp)
		return anchor;
	return w->hotspot.frame.sp + hotspot_blob_field(__s32, w, upcall_anchor);
}

/* Returns the frame pointer if its record returns to C, or else 0. */
static __always_inline __u64 hotspot_link_to_c(struct interp_walker *w)
{
	__u64 fp = w->hotspot.frame.fp;

	if (!hotspot_is_next(w, fp))
		return 0;
	return hotspot_heap_of(w, hotspot_code_address(w, stack_word(w, fp + 8))) ? 0 : fp;
}

/* Returns how the bridge ends, or 0 if the frame is being made. */
static __always_inline __u64 hotspot_upcall_record(struct interp_walker *w)
{
	const struct hotspot_frame *frame = &w->hotspot.frame;
	__u64 offset = frame->pc - hotspot_blob_part(w, code);

	if (!offset || arch_hotspot_is_ret(hotspot_read_code(w, frame->pc)))
		return BRIDGE_FRAMELESS;
	return offset >= HOTSPOT_UPCALL_PROLOGUE ? hotspot_link_to_c(w) : 0;
}

/*
 * A virtual thread whose older frames are still on the heap returns to a barrier that fetches them.
 * Just above lies the entry of its continuation, and then the carrier's frame. No table says where
 * a thread points to that entry, but the barrier starts by loading it.
 */
static __always_inline void hotspot_guess_carrier(struct interp_walker *w)
{
	hotspot_vm(w)->continuation =
		arch_hotspot_thread_field(hotspot_read_code(w, w->hotspot.frame.pc));
	w->hotspot.skips_frames = true;
	hotspot_guess_scan(w, w->hotspot.frame.sp, 0, false);
}

/* Returns the entry of the running continuation, if there is one and it can be found. */
static __always_inline __u64 hotspot_continuation(struct interp_walker *w)
{
	__u64 entry;

	if (!hotspot_vm(w)->continuation || !hotspot_find_thread(w))
		return 0;
	entry = read_word(w, w->hotspot.thread + hotspot_vm(w)->continuation);
	return entry - w->hotspot.frame.sp < HOTSPOT_MAX_FRAME_SIZE ? entry : 0;
}

/* The frame pointer may be a caller's, so what it leads to comes after a gap. */
__noinline int hotspot_guess_beyond(struct interp_walker *w)
{
	__u64 entry;

	if (!w)
		return 0;
	hotspot_start_guessing(w, false);
	w->hotspot.skips_frames = true;
	entry = hotspot_continuation(w);
	if (entry)
		hotspot_guess_scan(w, entry, 0, false);
	else if (hotspot_read_interpreted(w, w->hotspot.frame.fp) == HOTSPOT_NO_INDEX)
		hotspot_guess_record(w, w->hotspot.frame.fp, 0);
	return 0;
}

/* On x86-64, the stub that guards a method's entry pushes a -1 before it links its frame. */
static __always_inline void hotspot_guess_entry_barrier(struct interp_walker *w)
{
	__u64 fp = w->hotspot.frame.fp;

	if (fp - w->hotspot.frame.sp < HOTSPOT_MAX_STUB_FRAME && stack_word(w, fp + 8) == ~0ULL)
		hotspot_guess(w, stack_word(w, fp + 16), fp + 24, stack_word(w, fp),
			      HOTSPOT_TARGETED);
}

__noinline int hotspot_guess_stub(struct scratch *scratch)
{
	struct interp_walker *w;
	struct hotspot_walk *h;
	__u64 call_stub;

	if (!scratch)
		return 0;
	w = &scratch->walker;
	h = &w->hotspot;
	call_stub = hotspot_vm(w)->call_stub_return;
	if (h->is_exact || h->left_size <= HOTSPOT_SMALL_STUB)
		hotspot_guess_scan(w, h->frame.sp, h->frame.fp, true);
	hotspot_guess_entry_barrier(w);
	if (!h->is_exact) {
		hotspot_guess_whole(w, 0);
		if (ARCH_REG_LR != UNWIND_NO_REG) /* which it had to save for its call */
			return hotspot_guess_record(w, h->frame.fp, 0);
		hotspot_guess_link(w, 0, 0);
		/* One that passes an exception on was jumped to, and has little on the stack. */
		if (h->left_size <= HOTSPOT_SMALL_STUB) {
			hotspot_guess_slot(w, h->frame.sp);
			hotspot_guess_slot(w, h->frame.sp + sizeof(__u64));
		}
		return 0;
	}
	if (h->frame.pc - (call_stub - HOTSPOT_CALL_STUB_REACH) < 2ULL * HOTSPOT_CALL_STUB_REACH)
		hotspot_guess(w, call_stub, h->frame.sp, h->frame.fp, 0);
	arch_hotspot_guess_stub(w, scratch->unwinder.state.regs.r,
				hotspot_read_code(w, h->frame.pc));
	return 0;
}

/* The JVM's C code calls some stubs too. */
static __always_inline bool hotspot_returns_to_c(struct interp_walker *w, __u64 pc)
{
	pc = hotspot_code_address(w, pc);
	return w->hotspot.is_exact && !hotspot_heap_of(w, pc) && hotspot_call_target(w, pc);
}

/*
 * Returns how the bridge ends if C is sure to have called the interrupted stub, or else 0. Without
 * a link register, the top of the stack may be a stale word, and is tried only after every guess.
 */
static __always_inline __u64 hotspot_record_for_c(struct interp_walker *w, const __u64 *r)
{
	const struct hotspot_frame *frame = &w->hotspot.frame;
	__u64 pc, saved = 0;

	if (frame->fp - frame->sp < (ARCH_REG_LR == UNWIND_NO_REG ? 1 : HOTSPOT_MAX_STUB_FRAME))
		saved = stack_word(w, frame->fp + 8);
	if (ARCH_REG_LR == UNWIND_NO_REG)
		return saved && hotspot_returns_to_c(w, saved) ? frame->fp : 0;
	pc = arch_hotspot_leaf_return(w, r);
	if (!hotspot_returns_to_c(w, pc))
		return 0;
	return saved == pc ? frame->fp : BRIDGE_FRAMELESS;
}

static __always_inline bool hotspot_start_stub(struct scratch *scratch)
{
	struct interp_walker *w = &scratch->walker;
	struct hotspot_walk *h = &w->hotspot;
	__u64 record, anchor = 0;

	hotspot_start_guessing(w, h->is_first);
	h->phase = HOTSPOT_AT_GUESSES;
	if (h->is_first && hotspot_name_stub(w, hotspot_blob_field(__u64, w, blob_name)) &&
	    !add_frame(scratch, 0))
		return false;

	if (hotspot_is_upcall(w)) {
		record = hotspot_upcall_record(w);
		anchor = hotspot_upcall_anchor(w);
	} else if (h->is_first) {
		record = hotspot_record_for_c(w, scratch->unwinder.state.regs.r);
		if (!record) {
			hotspot_guess_stub(scratch);
			return true;
		}
		anchor = hotspot_thread_anchor(w);
	} else if (hotspot_call_target(w, h->frame.pc)) { /* an upcall, before JDK 22 */
		record = hotspot_link_to_c(w);
	} else {
		hotspot_guess_carrier(w);
		return true;
	}
	return record && hotspot_return_to_c(scratch, record, anchor);
}

/* No guess fits. The stubs that thaw a virtual thread, for one, have no frame of their own. */
static __always_inline bool hotspot_give_up_stub(struct scratch *scratch)
{
	struct interp_walker *w = &scratch->walker;

	if (hotspot_returns_to_c(w, arch_hotspot_leaf_return(w, scratch->unwinder.state.regs.r)))
		return hotspot_return_to_c(scratch, BRIDGE_FRAMELESS, hotspot_thread_anchor(w));
	hotspot_guess_beyond(w);
	return true;
}
