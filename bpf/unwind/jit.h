/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * The rule for a frame of code that PyPy or Ruby has generated. Such code has no table, and most of
 * it no frame pointer. How much it has pushed varies from one instruction to the next, so the rule
 * comes from a short search of the stack for something that marks the frame.
 *
 * Only the instruction that was interrupted is ever read: the cold path has no more of the code. A
 * stub that generated code calls or jumps to therefore counts as part of that code's frame.
 *
 * It is compiled twice, like the step. The file that includes it also supplies these:
 *
 *   enum jit_frames unwind_jit_frames(struct unwinder *)
 *   __u64 unwind_read_runtime_code(struct unwinder *, __u64 address)
 *	Eight bytes of the code of the runtime's own file, or 0.
 */
#pragma once

#include "bpf/unwind/step.h"

#define STACK_ALIGNMENT 16

/* The kind of a JIT frame's entry in PyPy's list of frames: VMPROF_JITTED_TAG. */
#define PYPY_JITTED 3

/* With a back chain, generated code needs no rules of its own. */
#define HAS_JIT_RULES (!ARCH_HAS_BACK_CHAIN)

#define STILL_IN_REGISTER ((struct unwind_save){ UNWIND_SAME, 0 })

UNWIND_INLINE __u64 interrupted_code(struct unwinder *u)
{
	return u->state.interrupted ? unwind_read_code(u, u->state.regs.pc) : 0;
}

/* The frame ends @size bytes above the stack pointer. @fp and @ra are offsets from that end. */
UNWIND_INLINE void set_frame_rule(struct unwind_rule *rule, __s32 size, struct unwind_save fp,
				  __s32 ra)
{
	*rule = (struct unwind_rule){
		.kind = UNWIND_CFA,
		.cfa_reg = ARCH_REG_SP,
		.cfa_offset = size,
		.save[UNWIND_FP] = fp,
		.save[UNWIND_AUX] = { UNWIND_LOST, 0 },
		.save[UNWIND_RA] = { UNWIND_AT_CFA, ra },
	};
}

/* A runtime enters generated code by an indirect call. */
UNWIND_INLINE bool returns_to_runtime(struct unwinder *u, __u64 address)
{
	return arch_ends_in_indirect_call(unwind_read_runtime_code(u, address - 8));
}

/* When PyPy compiles a loop anew, it writes a jump over the old one's first instruction. */
UNWIND_INLINE bool has_just_been_entered(struct unwinder *u)
{
	__u64 sp = u->state.regs.r[ARCH_REG_SP], word;

	return u->state.interrupted && sp % STACK_ALIGNMENT && unwind_read(u, sp, &word) &&
	       returns_to_runtime(u, word);
}

/* The entry is { next, value, kind }, and its value is the address of the frame that holds it. */
UNWIND_INLINE bool is_pypy_frame(struct unwinder *u, __u64 address)
{
	__u64 entry = address + ARCH_PYPY_FRAME.entry, word;

	return unwind_read(u, entry + 8, &word) && word == address &&
	       unwind_read(u, entry + 16, &word) && word == PYPY_JITTED;
}

UNWIND_INLINE void find_pypy_rule(struct unwinder *u, struct unwind_rule *rule)
{
	const struct pypy_frame_layout layout = ARCH_PYPY_FRAME;
	enum unwind_hint hint = arch_pypy_hint(interrupted_code(u), &u->state.regs);
	struct unwind_save fp = { UNWIND_AT_CFA, layout.fp - layout.size };
	__u64 sp = u->state.regs.r[ARCH_REG_SP];

	if (hint == HINT_NO_FRAME || has_just_been_entered(u)) {
		*rule = ARCH_RULE_NO_FRAME;
		return;
	}
	if (hint == HINT_SAVED_AT_SP) {
		set_frame_rule(rule, layout.size, STILL_IN_REGISTER, layout.ra - layout.size);
		return;
	}

	rule->kind = UNWIND_UNSUPPORTED;
	for (__u32 i = 0; i <= layout.max_pushed / STACK_ALIGNMENT; i++) {
		__u64 pushed = sp % STACK_ALIGNMENT + i * STACK_ALIGNMENT;

		if (is_pypy_frame(u, sp + pushed)) {
			set_frame_rule(rule, pushed + layout.size, fp, layout.ra - layout.size);
			return;
		}
	}
}

/*
 * Without a frame pointer, a YJIT frame holds only registers that it has pushed, so nothing in it
 * is left over from earlier calls. It ends at the first word that lies where a call puts its return
 * address and that leads to just behind an indirect call in Ruby. The frame pointer is then the
 * caller's, and cannot point into the frame: if it does, the frame has a record.
 */
UNWIND_INLINE void search_yjit_frame(struct unwinder *u, struct unwind_rule *rule)
{
	__u64 sp = u->state.regs.r[ARCH_REG_SP], fp = 0, word;

	get_register(u, ARCH_REG_FP, &fp);
	for (__u32 i = 0; i * STACK_ALIGNMENT != ARCH_YJIT_MAX_FRAME; i++) {
		__u64 slot = (sp | 8) + i * STACK_ALIGNMENT;

		if (slot == fp + 8 && fp >= sp)
			return;
		if (!unwind_read(u, slot, &word)) {
			rule->kind = UNWIND_UNSUPPORTED;
			return;
		}
		if (returns_to_runtime(u, word)) {
			set_frame_rule(rule, slot + 8 - sp, STILL_IN_REGISTER, -8);
			return;
		}
	}
}

/*
 * Both of Ruby's compilers put a frame record, if any, at the very top, so it gives the CFA. ZJIT
 * always has one, and must not be searched: its spill slots may hold old return addresses.
 */
UNWIND_INLINE void find_ruby_rule(struct unwinder *u, struct unwind_rule *rule)
{
	enum unwind_hint hint = arch_ruby_hint(interrupted_code(u), &u->state.regs);

	*rule = hint == HINT_NO_FRAME ? ARCH_RULE_NO_FRAME : ARCH_RULE_NO_TABLE;
	if (hint == HINT_SAVED_AT_SP)
		rule->cfa_reg = ARCH_REG_SP;
	else if (ARCH_YJIT_MAX_FRAME && hint == HINT_NONE &&
		 unwind_jit_frames(u) == JIT_FRAMES_YJIT)
		search_yjit_frame(u, rule);
}

/* Replaces a rule that has UNWIND_GENERATED with the one for the current frame. */
UNWIND_INLINE void unwind_jit_rule(struct unwinder *u, struct unwind_rule *rule)
{
	if (unwind_jit_frames(u) == JIT_FRAMES_PYPY)
		find_pypy_rule(u, rule);
	else
		find_ruby_rule(u, rule);
	rule->kind |= UNWIND_GUESSED | UNWIND_GENERATED;
}
