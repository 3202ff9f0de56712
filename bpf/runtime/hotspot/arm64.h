/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* What HotSpot's code looks like on arm64. See arch.h. */
#pragma once

#include "bpf/runtime/hotspot/guesses.h"

enum {
	HOTSPOT_RMETHOD = 12,
	HOTSPOT_ESP = 20
};

#define ARCH_HOTSPOT_BCP 22
#define ARCH_HOTSPOT_ANCHOR_SLACK 1024 /* the interpreter's is the top of its operands */
#define ARCH_HOTSPOT_TLS_START (-2048)

#define A64_PUSH_RECORD 0xa9bf7bfd /* stp x29, x30, [sp, #-16]! */
#define A64_POP_RECORD 0xa8c17bfd  /* ldp x29, x30, [sp], #16 */
#define A64_MAX_EPILOGUE 6	   /* instructions after the frame is popped */

static __always_inline __u32 a64_hotspot_insn(struct interp_walker *w, __u32 back)
{
	__u64 pair = hotspot_code_before(w, back / 2);

	return back % 2 ? pair : pair >> 32;
}

static __always_inline __u64 a64_hotspot_sender_sp(struct interp_walker *w, const __u64 *r)
{
	return w->layout.hotspot.release >= 20 ? r[19] : r[13];
}

static __always_inline __u64 arch_hotspot_call_target(struct interp_walker *w, __u64 pc)
{
	__u32 call = a64_hotspot_insn(w, 0), low = a64_hotspot_insn(w, 3);

	if ((call & 0xfc000000) == 0x94000000) /* bl */
		return pc - 4 + ((__s32)(call << 6) >> 4);
	if (!a64_is_call(call) || (low & 0xffe00000) != 0xd2800000) /* blr after movz, movk, movk */
		return a64_is_call(call) ? HOTSPOT_SOME_TARGET : 0;
	return (__u16)(low >> 5) | (__u64)(__u16)(a64_hotspot_insn(w, 2) >> 5) << 16 |
	       (__u64)(__u16)(a64_hotspot_insn(w, 1) >> 5) << 32;
}

static __always_inline struct hotspot_insn arch_hotspot_decode(__u64 code)
{
	__u32 insn = code;
	__s32 bytes = insn >> 10 & 0xfff;

	if ((insn & 0xfe407fff) == 0xa8407bfd) /* ldp x29, x30, [sp ... */
		return (struct hotspot_insn){ .is_epilogue = true };
	if ((insn & 0xfe8003e0) == 0xa88003e0) /* ldp or stp, which moves sp */
		return (struct hotspot_insn){ .size = 4,
					      .popped = ((__s32)(insn << 10) >> 25) * 8 };
	if ((insn & 0xbfc003ff) == 0x910003ff) /* add, sub sp, sp, #n */
		return (struct hotspot_insn){ .size = 4,
					      .popped = insn >> 30 & 1 ? -bytes : bytes };
	if ((insn & 0xfc000000) == 0x14000000) /* b */
		return (struct hotspot_insn){ .jump = (__s32)(insn << 6) >> 4 };
	/* mov of a register or a number */
	if ((insn & 0xffe0ffe0) == 0xaa0003e0 || (insn & 0xdf800000) == 0xd2800000 ||
	    a64_is_call(insn))
		return (struct hotspot_insn){ .size = 4 };
	return (struct hotspot_insn){};
}

static __always_inline __s32 arch_hotspot_branch(__u64 code)
{
	__u32 insn = code;

	if ((insn & 0xfc000000) == 0x14000000) /* b */
		return (__s32)(insn << 6) >> 4;
	if (insn >> 24 == 0x54 || (insn & 0x7e000000) == 0x34000000) /* b.cond, cbz, cbnz */
		return ((__s32)(insn << 8) >> 13) * 4;
	if ((insn & 0x7e000000) == 0x36000000) /* tbz, tbnz */
		return ((__s32)(insn << 13) >> 18) * 4;
	return 0;
}

#define arch_hotspot_is_epilogue(code) arch_hotspot_is_ret(code)
static __always_inline bool arch_hotspot_is_ret(__u64 code)
{
	return (__u32)code == 0xd65f03c0;
}

/* ldr wzr, [xn] */
static __always_inline bool arch_hotspot_is_poll(__u64 code)
{
	return (code & 0xfffffc1f) == 0xb940001f;
}

/* ldr x8, [x28, #n] */
static __always_inline __u32 arch_hotspot_thread_field(__u64 code)
{
	return (code & 0xffc003ff) == 0xf9400388 ? (code >> 10 & 0xfff) * 8 : 0;
}

#define arch_hotspot_leaf_return(w, r) ((r)[ARCH_REG_LR])

/* How much of its frame a prologue has made. A large frame's record is pushed first. */
static __always_inline __u64 a64_hotspot_prologue_size(struct interp_walker *w)
{
	__u64 count = (w->hotspot.frame.pc - hotspot_blob_part(w, code)) / 4;

#pragma unroll
	for (__u32 i = 0; i < HOTSPOT_CODE_BEFORE / 4; i++) {
		__u32 insn = a64_hotspot_insn(w, i);

		if (i >= count)
			break;
		if ((insn & 0xe50003ff) == 0xc10003ff) /* sub sp, sp, ... */
			return w->hotspot.frame_size;
		if (insn == A64_PUSH_RECORD)
			return FRAME_RECORD_SIZE;
	}
	return 0;
}

static __always_inline bool a64_hotspot_has_popped(struct interp_walker *w)
{
#pragma unroll
	for (__u32 i = 0; i < A64_MAX_EPILOGUE; i++) {
		__u32 insn = a64_hotspot_insn(w, i);

		if (insn == A64_POP_RECORD)
			return true;
		/* ldp x29, x30, [sp, #n]; add sp, sp, #n */
		if ((insn & 0xffc003ff) == 0x910003ff)
			return (a64_hotspot_insn(w, i + 1) & 0xffc07fff) == 0xa9407bfd;
		if ((insn & 0x7c000000) == 0x14000000 || insn >> 24 == 0xd6) /* no condition */
			break;
	}
	return false;
}

static __always_inline bool arch_hotspot_guess_compiled(struct interp_walker *w, const __u64 *r,
							__u64 code)
{
	__u64 sp = r[ARCH_REG_SP];

	if (hotspot_is_in_prologue(w, w->hotspot.frame.pc)) {
		hotspot_guess(w, r[ARCH_REG_LR], sp + a64_hotspot_prologue_size(w), r[ARCH_REG_FP],
			      0);
	} else if ((__u32)code == A64_POP_RECORD) {
		hotspot_guess_record(w, sp, 0);
	} else if (a64_hotspot_has_popped(w) || !w->hotspot.frame_size) {
		hotspot_guess(w, r[ARCH_REG_LR], sp, r[ARCH_REG_FP], 0);
	} else {
		hotspot_guess_whole(w, 0);
		return true;
	}
	hotspot_guess_whole(w, 0);
	return false;
}

static __always_inline void arch_hotspot_guess_stub(struct interp_walker *w, const __u64 *r,
						    __u64 code)
{
	__u64 sp = r[ARCH_REG_SP], fp = r[ARCH_REG_FP], lr = r[ARCH_REG_LR];

	hotspot_guess_link(w, lr, sp);
	if (a64_hotspot_insn(w, 0) == A64_PUSH_RECORD || (__u32)code == A64_POP_RECORD)
		hotspot_guess_record(w, sp, 0);
	hotspot_guess(w, lr, sp, fp, 0);
	if (a64_hotspot_sender_sp(w, r) - sp < STACK_PAGE_SIZE)
		hotspot_guess(w, lr, a64_hotspot_sender_sp(w, r), fp, 0);
	hotspot_guess_whole(w, 0);
}

/*
 * A frame is linked only when it is nearly whole. Until then, and again once it is popped, the
 * frame pointer is the caller's. That is right as it is if the caller is interpreted too.
 */
static __always_inline void arch_hotspot_guess_interpreter(struct interp_walker *w, const __u64 *r)
{
	__u64 sp = r[ARCH_REG_SP], fp = r[ARCH_REG_FP], lr = r[ARCH_REG_LR];

	if (hotspot_is_interpreter(w, lr) ||
	    (fp - sp < HOTSPOT_MAX_FRAME_SIZE && stack_word(w, fp + 8) == lr))
		return;
	hotspot_read_code(w, w->hotspot.frame.pc);
	if (a64_hotspot_insn(w, 0) == A64_POP_RECORD)
		hotspot_guess(w, lr, r[HOTSPOT_ESP], fp, 0);
	if (a64_hotspot_has_popped(w))
		hotspot_guess(w, lr, sp, fp, 0);
	else
		hotspot_guess(w, lr, a64_hotspot_sender_sp(w, r), fp, r[HOTSPOT_RMETHOD]);
}
