/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Chooses a frame's rule: the table's rule, fixed where it is known to be wrong, or else a guess. A
 * rule that was inferred from the instructions also counts as a guess, which user space checks.
 * Like step.h, this code is compiled into both BPF and user space.
 */
#pragma once

#include "bpf/unwind/step.h"

/* Returns whether the rule came with the file, and was not inferred from its instructions. */
UNWIND_INLINE bool is_from_file(const struct unwind_rule *rule)
{
	return unwind_kind_of(rule) != UNWIND_NONE && rule->kind != UNWIND_INFERRED;
}

UNWIND_INLINE bool follows_syscall(struct unwinder *u)
{
	return arch_is_syscall(unwind_read_code(u, u->state.regs.pc - ARCH_SYSCALL_SIZE));
}

/* Meaningful only where the code is known to be that of clone(). */
UNWIND_INLINE bool is_new_thread(struct unwinder *u)
{
	return !u->state.regs.r[ARCH_REG_SYSCALL_RESULT] && follows_syscall(u);
}

/*
 * Uses the rule from just before the system call that the thread has made. C libraries end their
 * tables just before the system call in clone(), since the child returns on another stack, and
 * right after the system call in the signal trampoline.
 */
UNWIND_INLINE bool rule_before_syscall(struct unwinder *u, struct unwind_rule *rule)
{
	__u64 syscall = u->state.regs.pc - ARCH_SYSCALL_SIZE;

	if (!follows_syscall(u) || !unwind_table_rule(u, syscall - 1, rule) || !is_from_file(rule))
		return false;
	if (rule->kind != UNWIND_SIGNAL && is_new_thread(u))
		rule->kind = UNWIND_OUTERMOST;
	return true;
}

/* Returns whether following ARCH_RULE_NO_TABLE from this frame leads to @address. */
UNWIND_INLINE bool frame_returns_to(struct unwinder *u, __u64 address)
{
	const struct unwind_rule rule = ARCH_RULE_NO_TABLE;
	__u64 cfa, saved;

	return !find_cfa(u, &rule, rule.kind, &cfa) &&
	       !find_return_address(u, rule.save[UNWIND_RA], cfa, &saved) &&
	       code_address(&u->state, saved) == address;
}

/*
 * Guesses the rule for an interrupted function that has no table. If the function has made a call,
 * its link register points into the function itself. So a link register that points into code with
 * a table, or into generated code, holds the return address. Unless that address has also been
 * saved, the function is a leaf without a frame, like the functions of arm64's vDSO.
 */
UNWIND_INLINE bool guess_for_interrupted(struct unwinder *u, enum unwind_hint hint,
					 struct unwind_rule *rule)
{
	bool frameless = hint == HINT_NO_FRAME;
	__u64 lr;

	if (ARCH_REG_LR != UNWIND_NO_REG && hint == HINT_NONE &&
	    get_register(u, ARCH_REG_LR, &lr)) {
		lr = code_address(&u->state, lr);
		if (!unwind_table_rule(u, lr - 1, rule))
			return false;
		frameless = (is_from_file(rule) || rule->kind == UNWIND_GENERATED) &&
			    !frame_returns_to(u, lr);
	}
	*rule = frameless ? ARCH_RULE_NO_FRAME : ARCH_RULE_NO_TABLE;
	if (hint == HINT_SAVED_AT_SP) {
		rule->kind = is_new_thread(u) ? UNWIND_OUTERMOST : UNWIND_CFA;
		rule->cfa_reg = ARCH_REG_SP;
	}
	if (ARCH_NO_TABLE_LOSES_SP && hint != HINT_NO_FRAME)
		rule->kind |= UNWIND_LOSES_SP;
	return true;
}

/*
 * Guesses the rule for a caller that has no table. If a table's coverage starts exactly at the
 * return address, that address is the start of a function, and makecontext() put it there.
 */
UNWIND_INLINE bool guess_for_caller(struct unwinder *u, struct unwind_rule *rule)
{
	if (!unwind_table_rule(u, u->state.regs.pc, rule))
		return false;
	if (is_from_file(rule)) {
		*rule = (struct unwind_rule){ .kind = UNWIND_OUTERMOST };
		return true;
	}
	*rule = ARCH_RULE_NO_TABLE;
	if (ARCH_NO_TABLE_LOSES_SP)
		rule->kind |= UNWIND_LOSES_SP;
	return true;
}

/* For a function that never returns, inference finds only that it has a frame pointer. */
UNWIND_INLINE bool take_inferred_rule(struct unwinder *u, struct unwind_rule *rule)
{
	if (!unwind_table_rule(u, unwind_address(&u->state), rule))
		return false;
	if (ARCH_NO_TABLE_LOSES_SP && rule->cfa_reg == ARCH_REG_FP &&
	    rule->cfa_offset == ARCH_RULE_NO_TABLE.cfa_offset)
		rule->kind |= UNWIND_LOSES_SP;
	return true;
}

UNWIND_INLINE bool guess_rule(struct unwinder *u, struct unwind_rule *rule)
{
	enum unwind_hint hint = arch_hint(unwind_read_code(u, u->state.regs.pc));
	bool is_inferred = rule->kind == UNWIND_INFERRED;

	if (hint == HINT_SIGRETURN) {
		*rule = (struct unwind_rule){ .kind = UNWIND_SIGNAL };
		return true;
	}
	if (u->state.interrupted && rule_before_syscall(u, rule))
		return true;
	if (is_inferred)
		return take_inferred_rule(u, rule);
	return u->state.interrupted ? guess_for_interrupted(u, hint, rule) :
				      guess_for_caller(u, rule);
}

UNWIND_INLINE bool is_in_epilogue(struct unwinder *u)
{
	enum epilogue_clue clue = EPILOGUE_MAYBE;

	for (int i = 0; i < ARCH_EPILOGUE_LENGTH && clue == EPILOGUE_MAYBE; i++)
		clue = arch_epilogue_clue(unwind_read_code(u, u->state.regs.pc + 4 * i));
	return clue == EPILOGUE_YES;
}

/*
 * Only an architecture with a back chain keeps the return address in the caller's frame. On any
 * other, a table that puts the address there has left out what the PLT pushed, as the table of
 * glibc's lazy resolver does on arm64.
 */
UNWIND_INLINE bool omits_plt_push(const struct unwind_rule *rule)
{
	return !ARCH_HAS_BACK_CHAIN && rule->kind == UNWIND_CFA &&
	       rule->save[UNWIND_FP].where == UNWIND_SAME &&
	       rule->save[UNWIND_RA].where == UNWIND_AT_CFA && rule->save[UNWIND_RA].offset == 8;
}

/* The lazy resolver's table shows that mistake only from its second instruction on. */
UNWIND_INLINE void look_past_landing_pad(struct unwinder *u, struct unwind_rule *rule)
{
	if (rule->kind != UNWIND_CFA || rule->cfa_reg != ARCH_REG_SP || rule->cfa_offset ||
	    rule->save[UNWIND_RA].where != UNWIND_SAME ||
	    rule->save[UNWIND_FP].where != UNWIND_SAME)
		return;
	if (!unwind_table_rule(u, u->state.regs.pc + ARCH_INSN_ALIGNMENT, rule) ||
	    !omits_plt_push(rule))
		*rule = ARCH_RULE_NO_FRAME;
}

/* A coroutine that is started by a return, as some fibers are, seems to return to its start. */
UNWIND_INLINE bool is_start_of_coroutine(struct unwinder *u)
{
	return ARCH_OPENING_LEAD &&
	       arch_is_opening(unwind_read_code(u, u->state.regs.pc - ARCH_OPENING_LEAD));
}

UNWIND_INLINE void fix_rule(struct unwinder *u, struct unwind_rule *rule)
{
	if (ARCH_REG_LR != UNWIND_NO_REG && !ARCH_HAS_BACK_CHAIN && u->state.interrupted)
		look_past_landing_pad(u, rule);
	if (omits_plt_push(rule)) {
		rule->cfa_offset += 16;
		rule->save[UNWIND_RA].offset -= 16;
	}
	if (!u->state.interrupted) {
		if (ARCH_COROUTINE_RETURN &&
		    unwind_read_code(u, u->state.regs.pc) == ARCH_COROUTINE_RETURN)
			rule->kind = UNWIND_OUTERMOST;
		else if (is_start_of_coroutine(u))
			rule->kind = UNWIND_OUTERMOST | UNWIND_GUESSED;
	} else if (ARCH_SIGRETURN_POP && rule->kind == UNWIND_SIGNAL && follows_syscall(u)) {
		rule->cfa_offset = -ARCH_SIGRETURN_POP;
	} else if (rule->kind == UNWIND_CFA && rule->cfa_offset && is_in_epilogue(u)) {
		rule->cfa_reg = ARCH_REG_SP;
		rule->cfa_offset = 0;
	}
}

/*
 * Finds the rule for the current frame, or returns false if its table is not loaded. A guess for an
 * interrupted frame is valid for this sample only; any other rule depends on the address alone. If
 * the rule has UNWIND_GENERATED, the caller must pass it to unwind_jit_rule().
 */
UNWIND_INLINE bool unwind_choose_rule(struct unwinder *u, struct unwind_rule *rule)
{
	if (!unwind_table_rule(u, unwind_address(&u->state), rule))
		return false;
	if (rule->kind == UNWIND_GENERATED)
		return true;
	if (is_from_file(rule)) {
		fix_rule(u, rule);
		return true;
	}
	if (!guess_rule(u, rule))
		return false;
	rule->kind |= UNWIND_GUESSED;
	return true;
}
