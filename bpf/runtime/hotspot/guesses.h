/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Lists the frames that may come next. HotSpot describes a frame only as it is at a call into Java
 * or the VM. Anywhere else it may be half built, half gone, or a stub's. So arch.h lists the likely
 * callers in order, and settle.h takes the first that checks out.
 */
#pragma once

#include "bpf/runtime/hotspot/frames.h"
#include "bpf/runtime/hotspot/site.h"

/* How far the stack is searched for the caller of code that may have pushed anything. */
#define HOTSPOT_SCAN_WORDS 128

/* A stub may save every vector register. */
#define HOTSPOT_MAX_STUB_FRAME 8192

/* A call through a register leads somewhere that the code does not show. */
#define HOTSPOT_SOME_TARGET 1

struct hotspot_insn {
	__u32 size; /* 0 if the next instruction is not to be followed */
	__s32 popped;
	__s32 jump; /* from the instruction's start, or 0 */
	bool is_epilogue;
};

/* Call this with the current frame's blob read, if it has one. */
static __always_inline void hotspot_start_guessing(struct interp_walker *w, bool is_stub)
{
	struct hotspot_walk *h = &w->hotspot;

	h->nr_guesses = h->next_guess = h->scan.words_left = 0;
	h->left_start = h->block;
	h->left_size = hotspot_block_size(w);
	h->is_leaving_stub = is_stub;
	h->skips_frames = false;
}

/* @traits is the guess's callee, or HOTSPOT_TARGETED, or 0. */
#define HOTSPOT_TARGETED 1

__noinline int hotspot_guess(struct interp_walker *w, __u64 pc, __u64 sp, __u64 fp, __u64 traits)
{
	if (w)
		w->hotspot.guesses[w->hotspot.nr_guesses++ % HOTSPOT_MAX_GUESSES] =
			(struct hotspot_guess){ { pc, sp, fp },
						traits & ~HOTSPOT_TARGETED,
						traits == HOTSPOT_TARGETED };
	return 0;
}

/* The frame ends with a record at @record: the caller's frame pointer, and the return address. */
__noinline int hotspot_guess_record(struct interp_walker *w, __u64 record, __u64 traits)
{
	__u64 fp;

	/* A register that is no frame pointer must not drag the stack's window away. */
	if (!w || record - w->hotspot.frame.sp > HOTSPOT_MAX_FRAME_SIZE)
		return 0;
	fp = stack_word(w, record);
	return hotspot_guess(w, stack_word(w, record + 8), record + FRAME_RECORD_SIZE, fp, traits);
}

/*
 * A stub's frame pointer leads to its record. But if the stub has none and returns to @pc with @sp,
 * that pointer is still some caller's. So outside the frame it needs more proof.
 */
static __always_inline void hotspot_guess_link(struct interp_walker *w, __u64 pc, __u64 sp)
{
	__u64 fp = w->hotspot.frame.fp, distance = fp - w->hotspot.frame.sp;

	if (!distance || distance < w->hotspot.frame_size) {
		hotspot_guess_record(w, fp, 0);
		return;
	}
	hotspot_guess(w, pc, sp, fp, HOTSPOT_TARGETED);
	if (distance < HOTSPOT_MAX_STUB_FRAME &&
	    hotspot_read_interpreted(w, fp) == HOTSPOT_NO_INDEX)
		hotspot_guess_record(w, fp, HOTSPOT_TARGETED);
}

/* The return address is in @slot, and nothing else of the frame is on the stack. */
static __always_inline void hotspot_guess_slot(struct interp_walker *w, __u64 slot)
{
	hotspot_guess(w, stack_word(w, slot), slot + sizeof(__u64), w->hotspot.frame.fp, 0);
}

/* The frame is as large as its blob says, and @pushed bytes more. */
static __always_inline void hotspot_guess_whole(struct interp_walker *w, __u64 pushed)
{
	if (w->hotspot.frame_size)
		hotspot_guess_record(
			w, w->hotspot.frame.sp + pushed + w->hotspot.frame_size - FRAME_RECORD_SIZE,
			0);
}

/* After the guesses, every word from @slot up is tried as the return address. */
static __always_inline void hotspot_guess_scan(struct interp_walker *w, __u64 slot, __u64 fp,
					       bool is_targeted)
{
	w->hotspot.scan.slot = slot;
	w->hotspot.scan.fp = fp;
	w->hotspot.scan.words_left = HOTSPOT_SCAN_WORDS;
	w->hotspot.scan.is_targeted = is_targeted;
}

/* Reads the code around @pc, and returns the eight bytes at it. */
static __always_inline __u64 hotspot_read_code(struct interp_walker *w, __u64 pc)
{
	bpf_probe_read_user(w->hotspot.code, sizeof(w->hotspot.code),
			    (void *)(pc - HOTSPOT_CODE_BEFORE));
	return w->hotspot.code[HOTSPOT_CODE_BEFORE / sizeof(__u64)];
}

/* The eight bytes that end @words words before that pc. */
static __always_inline __u64 hotspot_code_before(struct interp_walker *w, __u32 words)
{
	return w->hotspot.code[HOTSPOT_CODE_BEFORE / sizeof(__u64) - 1 - words];
}

/* Whether @pc comes before the end of the prologue of the blob that was last read. */
static __always_inline bool hotspot_is_in_prologue(struct interp_walker *w, __u64 pc)
{
	return pc < hotspot_blob_part(w, code) + hotspot_blob_field(__s16, w, blob_frame_complete);
}
