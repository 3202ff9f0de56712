/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The step out of the code that YJIT and ZJIT generate. bpf/unwind/jit.h includes this. */
#pragma once

#include "bpf/runtime/ruby/arch.h"

/*
 * Without a frame pointer, a YJIT frame holds only registers that it has pushed, so nothing in it
 * is left over from earlier calls. It ends at the first word that lies where a call puts its return
 * address and that leads to just behind an indirect call in Ruby. The frame pointer is then the
 * caller's, and cannot point into the frame: if it does, the frame has a record.
 */
UNWIND_INLINE bool search_yjit_frame(struct unwinder *u, const struct jit_runtime *jit,
				     struct unwind_rule *rule)
{
	__u64 sp = u->state.regs.r[ARCH_REG_SP], fp = 0, word;

	get_register(u, ARCH_REG_FP, &fp);
	for (__u32 i = 0; i * STACK_ALIGNMENT != ARCH_YJIT_MAX_FRAME; i++) {
		__u64 slot = (sp | 8) + i * STACK_ALIGNMENT;

		if (slot == fp + 8 && fp >= sp)
			return false;
		if (!unwind_read(u, slot, &word)) {
			rule->kind = UNWIND_UNSUPPORTED;
			return false;
		}
		if (returns_to_runtime(u, jit, word)) {
			set_frame_rule(rule, slot + 8 - sp, STILL_IN_REGISTER, -8);
			return true;
		}
	}
	return false;
}

/*
 * Both of Ruby's compilers put a frame record, if any, at the very top, so it gives the CFA. ZJIT
 * always has one, and must not be searched: its spill slots may hold old return addresses.
 */
UNWIND_INLINE bool ruby_jit_rule(struct unwinder *u, const struct jit_runtime *jit,
				 struct unwind_rule *rule)
{
	enum unwind_hint hint = arch_ruby_hint(interrupted_code(u), &u->state.regs);

	*rule = hint == HINT_NO_FRAME ? ARCH_RULE_NO_FRAME : ARCH_RULE_NO_TABLE;
	if (hint == HINT_SAVED_AT_SP)
		rule->cfa_reg = ARCH_REG_SP;
	else if (ARCH_YJIT_MAX_FRAME && hint == HINT_NONE && jit->variant == RUBY_YJIT)
		return search_yjit_frame(u, jit, rule);
	return hint != HINT_NONE;
}
