/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The unwind rule for code that YJIT and ZJIT generate. bpf/unwind/jit.h includes this file. */
#pragma once

#include "bpf/runtime/ruby/arch.h"
#include "bpf/unwind/jit_frame.h"

/* Too little stack for another runtime's interpreter and generated code to have run in. */
#define RUBY_NEAR_RECORD 256

/*
 * Returns whether the frame pointer is sure to be this frame's: its record is close by, and returns
 * to Ruby's file.
 */
UNWIND_INLINE bool has_ruby_record(struct unwinder *u, const struct jit_runtime *jit)
{
	__u64 fp, address;

	return get_register(u, ARCH_REG_FP, &fp) &&
	       fp - u->state.regs.r[ARCH_REG_SP] < RUBY_NEAR_RECORD &&
	       unwind_read(u, fp + 8, &address) &&
	       code_address(&u->state, address) - jit->start < jit->size;
}

/*
 * Whether @word returns into a library that has called another compiler's code. Most words are
 * small integers or aligned pointers, and reading at each would cost too much in a deep stack.
 */
UNWIND_INLINE bool returns_to_library(struct unwinder *u, __u64 word)
{
	return word >> 32 && (word % sizeof(word) || u->state.interrupted) &&
	       arch_ends_in_indirect_call(unwind_read_code(u, word - 8));
}

enum yjit_search {
	YJIT_NOT_FOUND,
	YJIT_FOUND,
	YJIT_FOREIGN, /* the frame is another compiler's */
};

/*
 * Finds the end of a YJIT frame that has no frame pointer. Such a frame holds only registers that
 * it has pushed, and no stale words from earlier calls. So its return address is the first word
 * that is aligned like one and that points just past an indirect call in Ruby's file.
 *
 * The frame pointer then belongs to the caller. If it points into the frame, the frame has a frame
 * record after all, and the search stops.
 */
UNWIND_INLINE enum yjit_search search_yjit_frame(struct unwinder *u, const struct jit_runtime *jit,
						 struct unwind_rule *rule)
{
	__u64 sp = u->state.regs.r[ARCH_REG_SP], fp = 0, word;

	get_register(u, ARCH_REG_FP, &fp);
	for (__u32 i = 0; i * STACK_ALIGNMENT != ARCH_YJIT_MAX_FRAME; i++) {
		__u64 slot = (sp | 8) + i * STACK_ALIGNMENT;

		if (slot == fp + 8 && fp >= sp)
			return YJIT_NOT_FOUND;
		if (!unwind_read(u, slot, &word)) {
			rule->kind = UNWIND_UNSUPPORTED;
			return YJIT_NOT_FOUND;
		}
		if (returns_to_runtime(u, jit, word)) {
			set_frame_rule(rule, slot + 8 - sp, STILL_IN_REGISTER, -8);
			return YJIT_FOUND;
		}
		if (returns_to_library(u, word))
			return YJIT_FOREIGN;
	}
	return YJIT_NOT_FOUND;
}

/*
 * Both compilers put a frame record, if there is one, at the very top of the frame, so the record
 * gives the CFA. A ZJIT frame always has a record. It must not be searched, because its spill slots
 * may hold stale return addresses.
 */
UNWIND_INLINE bool ruby_jit_rule(struct unwinder *u, const struct jit_runtime *jit,
				 struct unwind_rule *rule)
{
	enum unwind_hint hint = arch_ruby_hint(interrupted_code(u), &u->state.regs);
	enum yjit_search search = YJIT_NOT_FOUND;

	*rule = hint == HINT_NO_FRAME ? ARCH_RULE_NO_FRAME : ARCH_RULE_NO_TABLE;
	if (hint == HINT_SAVED_AT_SP)
		rule->cfa_reg = ARCH_REG_SP;
	if (hint != HINT_NONE)
		return true;
	if (ARCH_YJIT_MAX_FRAME && jit->variant == RUBY_YJIT)
		search = search_yjit_frame(u, jit, rule);
	return search == YJIT_FOUND || (search == YJIT_NOT_FOUND && has_ruby_record(u, jit));
}
