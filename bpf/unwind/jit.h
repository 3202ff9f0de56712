/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Finds the rule for a frame of code that a runtime has generated. Such code has no table, and most
 * of it has no frame pointer. How much the code has pushed varies from one instruction to the next,
 * so the rule comes from a short search of the stack for something that marks the frame.
 *
 * Of the generated code, only the interrupted instruction is ever read, since the cold path has no
 * more. A stub that generated code calls or jumps to therefore counts as part of that code's frame.
 *
 * Like step.h, this code is compiled into both BPF and user space. Each runtime with a JIT compiler
 * has a step.h of its own, which builds on jit_frame.h and defines:
 *
 *   bool NAME_jit_rule(struct unwinder *, const struct jit_runtime *, struct unwind_rule *)
 *	Returns true if it has recognised a frame of its compiler, and has set the rule. Otherwise
 *	it may still set a default rule, which applies only if the process has no other compiler.
 */
#pragma once

#include "bpf/unwind/jit_frame.h"
#include "runtimes/step.h"

#define ASK_JIT(name)                                                \
	if (unwind_has_step(name) && !is_claimed && jits->name.size) \
		is_claimed = name##_jit_rule(u, &jits->name, rule);

#define LACKS_STEP(name) || (!unwind_has_step(name) && jits->name.size)

/* Whether one of @jits has a step that is still being loaded. */
UNWIND_INLINE bool unwind_lacks_step(const struct process_jits *jits)
{
	return HAS_JIT_RULES && (false FOR_EACH_JIT(LACKS_STEP));
}

/*
 * Replaces a rule that has UNWIND_GENERATED with the rule for the current frame. Returns whether a
 * runtime has recognised the frame.
 */
UNWIND_INLINE bool unwind_jit_rule(struct unwinder *u, const struct process_jits *jits,
				   struct unwind_rule *rule)
{
	bool is_claimed = false;

	rule->kind = UNWIND_UNSUPPORTED;
	FOR_EACH_JIT(ASK_JIT)
	if (!is_claimed && jits->count > 1)
		rule->kind = UNWIND_UNSUPPORTED;
	rule->kind |= UNWIND_GUESSED | UNWIND_GENERATED;
	return is_claimed;
}
