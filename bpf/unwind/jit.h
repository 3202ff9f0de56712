/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * The rule for a frame of code that a runtime has generated. Such code has no table, and most of
 * it no frame pointer. How much it has pushed varies from one instruction to the next, so the rule
 * comes from a short search of the stack for something that marks the frame.
 *
 * Only the instruction that was interrupted is ever read: the cold path has no more of the code. A
 * stub that generated code calls or jumps to therefore counts as part of that code's frame.
 *
 * It is compiled twice, like the step. The file that includes it also supplies these:
 *
 *   __u64 unwind_read_runtime_code(struct unwinder *, const struct jit_runtime *, __u64 address)
 *	Eight bytes of the code of the runtime's own file, or 0.
 */
#pragma once

#include "bpf/unwind/step.h"

#define STACK_ALIGNMENT 16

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
UNWIND_INLINE bool returns_to_runtime(struct unwinder *u, const struct jit_runtime *jit,
				      __u64 address)
{
	return arch_ends_in_indirect_call(unwind_read_runtime_code(u, jit, address - 8));
}

/*
 * Each runtime with a JIT compiler has a step.h, which defines:
 *
 *   bool NAME_jit_rule(struct unwinder *, const struct jit_runtime *, struct unwind_rule *)
 *	True if it has found the marks of its compiler's frame, and has set the rule. Otherwise it
 *	may still set the rule that its frames have by default, for want of any other claim.
 */
#include "runtimes/step.h"

#define ASK_JIT(name)                       \
	if (!is_claimed && jits->name.size) \
		is_claimed = name##_jit_rule(u, &jits->name, rule);

/* Replaces a rule that has UNWIND_GENERATED with the one for the current frame. */
UNWIND_INLINE void unwind_jit_rule(struct unwinder *u, const struct process_jits *jits,
				   struct unwind_rule *rule)
{
	bool is_claimed __attribute__((unused)) = false;

	rule->kind = UNWIND_UNSUPPORTED;
	FOR_EACH_JIT(ASK_JIT)
	rule->kind |= UNWIND_GUESSED | UNWIND_GENERATED;
}
