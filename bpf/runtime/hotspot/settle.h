/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Checks frames against the JVM's own structures, and so settles on one of the guesses. */
#pragma once

#include "bpf/runtime/hotspot/arch.h"

#define HOTSPOT_MAX_PUSHES 64 /* instructions */

static __always_inline __u64 hotspot_call_target(struct interp_walker *w, __u64 pc)
{
	hotspot_read_code(w, pc);
	return arch_hotspot_call_target(w, pc);
}

static long hotspot_follow_insn(__u32 round, struct interp_walker **context)
{
	struct hotspot_walk *h = &(*context)->hotspot;
	__u64 at = h->pushes.at, code;
	struct hotspot_insn insn;

	opaque(at);
	if (at > INTERP_OBJECT_SIZE - sizeof(__u64))
		return 1;
	__builtin_memcpy(&code, (const __u8 *)(*context)->object + at, sizeof(code));
	insn = arch_hotspot_decode(code);
	h->pushes.popped = insn.is_epilogue ? 0 : h->pushes.popped + insn.popped;
	h->pushes.jump = insn.jump;
	h->pushes.at += insn.size;
	return !insn.size;
}

/*
 * A method may push registers around a call of a stub or of a collector's barrier, mostly on a slow
 * path that then jumps back. If the guessed frame is about to pop them, this does so for it.
 */
__noinline int hotspot_undo_pushes(struct interp_walker *w)
{
	struct interp_walker *context = w;
	struct hotspot_walk *h;

	if (!w || !read_object(w->object, w->hotspot.guess.frame.pc, INTERP_OBJECT_SIZE))
		return false;
	h = &w->hotspot;
	h->pushes.at = h->pushes.popped = 0;
	bpf_loop(HOTSPOT_MAX_PUSHES, hotspot_follow_insn, &context, 0);
	if (h->pushes.popped <= 0)
		return false;
	h->guess.frame.sp += h->pushes.popped;
	h->guess.frame.pc += h->pushes.at + (__s64)h->pushes.jump;
	return true;
}

/* A compiled frame is borne out by its own return address, which must lead into a code heap. */
__noinline int hotspot_check_guess(struct interp_walker *w)
{
	const struct hotspot_frame *frame;
	enum hotspot_site_kind kind;
	__u64 record;

	if (!w)
		return false;
	frame = &w->hotspot.guess.frame;
	kind = hotspot_find_site(w, frame->pc);
	/* A stub's registers and scratch space may hold any address of code. */
	if (kind >= HOTSPOT_COMPILED && w->hotspot.is_leaving_stub) {
		bool is_poll = arch_hotspot_is_poll(hotspot_read_code(w, frame->pc));

		if (!is_poll && !arch_hotspot_call_target(w, frame->pc) &&
		    !hotspot_is_deoptimized(w, frame->pc))
			return false;
		if (kind == HOTSPOT_COMPILED)
			hotspot_undo_pushes(w);
	}
	record = frame->sp + w->hotspot.frame_size - FRAME_RECORD_SIZE;
	if (kind == HOTSPOT_INTERPRETER)
		return hotspot_read_interpreted(w, frame->fp) != HOTSPOT_NO_INDEX;
	if (kind == HOTSPOT_CALL_STUB)
		return hotspot_wrapper_of(w, frame->fp) != 0;
	if (kind == HOTSPOT_NO_SITE || frame->sp < w->hotspot.frame.sp)
		return false;
	if (!w->hotspot.frame_size)
		return kind == HOTSPOT_STUB;
	return frame->sp % STACK_ALIGNMENT == 0 && hotspot_is_next(w, record) &&
	       hotspot_heap_of(w, hotspot_code_address(w, stack_word(w, record + 8)));
}

static __always_inline bool hotspot_next_guess(struct interp_walker *w)
{
	struct hotspot_walk *h = &w->hotspot;

	if (h->next_guess < h->nr_guesses) {
		h->guess = h->guesses[h->next_guess++ % HOTSPOT_MAX_GUESSES];
		return true;
	}
	if (!h->scan.words_left)
		return false;
	h->scan.words_left--;
	h->guess.frame.fp = h->scan.fp ?: stack_word(w, h->scan.slot - 8);
	h->guess.frame.pc = stack_word(w, h->scan.slot);
	h->guess.frame.sp = h->scan.slot += sizeof(__u64);
	h->guess.callee = 0;
	h->guess.is_targeted = h->scan.is_targeted;
	return true;
}

/* Whether the call that ends at @pc leads into what is being left. */
static __always_inline bool hotspot_is_targeted(struct interp_walker *w, __u64 pc)
{
	__u64 target = hotspot_call_target(w, pc);

	if (!w->hotspot.left_size)
		return target > HOTSPOT_SOME_TARGET && !hotspot_heap_of(w, target);
	return target - w->hotspot.left_start < w->hotspot.left_size;
}

static long hotspot_try_guess(__u32 round, struct interp_walker **context)
{
	struct interp_walker *w = *context;
	struct hotspot_walk *h = &w->hotspot;
	struct hotspot_frame *frame = &h->guess.frame;

	if (!hotspot_next_guess(w))
		return 1;
	frame->pc = hotspot_code_address(w, frame->pc);
	if (!hotspot_heap_of(w, frame->pc) ||
	    (h->guess.is_targeted && !hotspot_is_targeted(w, frame->pc)))
		return 0;
	h->is_settled = hotspot_check_guess(w);
	return h->is_settled;
}

/* Moves to the first guess that checks out, and returns whether there is one. */
static __always_inline bool hotspot_settle(struct interp_walker *w)
{
	struct hotspot_walk *h = &w->hotspot;

	h->is_settled = false;
	bpf_loop(HOTSPOT_MAX_GUESSES + h->scan.words_left, hotspot_try_guess, &w, 0);
	return h->is_settled;
}
