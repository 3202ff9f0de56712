/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The unwind rule for code that PyPy generates. bpf/unwind/jit.h includes this file. */
#pragma once

#include "bpf/runtime/pypy/arch.h"
#include "bpf/unwind/jit_frame.h"

/*
 * Detects a frame that is not set up yet, where arch_pypy_hint() cannot: when PyPy recompiles a
 * loop, it overwrites the first instruction of the old loop with a jump.
 */
UNWIND_INLINE bool has_just_been_entered(struct unwinder *u, const struct jit_runtime *jit)
{
	__u64 sp = u->state.regs.r[ARCH_REG_SP], word;

	return u->state.interrupted && sp % STACK_ALIGNMENT && unwind_read(u, sp, &word) &&
	       returns_to_runtime(u, jit, word);
}

/* A frame holds its own vmprof entry, { next, value, kind }, whose value is the frame's address. */
UNWIND_INLINE bool is_pypy_frame(struct unwinder *u, __u64 address)
{
	__u64 entry = address + ARCH_PYPY_FRAME.entry, word;

	return unwind_read(u, entry + 8, &word) && word == address &&
	       unwind_read(u, entry + 16, &word) && word == PYPY_JITTED;
}

UNWIND_INLINE bool pypy_jit_rule(struct unwinder *u, const struct jit_runtime *jit,
				 struct unwind_rule *rule)
{
	const struct pypy_frame_layout layout = ARCH_PYPY_FRAME;
	enum unwind_hint hint = arch_pypy_hint(interrupted_code(u), &u->state.regs);
	struct unwind_save fp = { UNWIND_AT_CFA, layout.fp - layout.size };
	__u64 sp = u->state.regs.r[ARCH_REG_SP];

	if (hint == HINT_NO_FRAME || has_just_been_entered(u, jit)) {
		*rule = ARCH_RULE_NO_FRAME;
		return true;
	}
	if (hint == HINT_SAVED_AT_SP) {
		set_frame_rule(rule, layout.size, STILL_IN_REGISTER, layout.ra - layout.size);
		return true;
	}

	for (__u32 i = 0; i <= layout.max_pushed / STACK_ALIGNMENT; i++) {
		__u64 pushed = sp % STACK_ALIGNMENT + i * STACK_ALIGNMENT;

		if (is_pypy_frame(u, sp + pushed)) {
			set_frame_rule(rule, pushed + layout.size, fp, layout.ra - layout.size);
			return true;
		}
	}
	return false;
}
