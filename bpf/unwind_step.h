/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * The step from a frame to its caller. It is compiled twice: into the BPF program, and into user
 * space for the cold path and the tests. The file that includes it supplies struct unwinder, with a
 * struct unwind_state called state, and these:
 *
 *   bool unwind_read(struct unwinder *, __u64 address, __u64 *value)
 *	Reads a word of the stack.
 *   bool unwind_read_signal_context(struct unwinder *, __u64 address)
 *	Fills in the unwinder's signal_context.
 *   __u64 unwind_read_code(struct unwinder *, __u64 address)
 *	Eight bytes of code, or 0.
 *   bool unwind_table_rule(struct unwinder *, __u64 address, struct unwind_rule *rule)
 *	False if a table may cover the address but is not at hand.
 */
#pragma once

#include "bpf/shared.h"
#include "frame.h"

#define UNWIND_INLINE static inline __attribute__((always_inline))

/* Added to the kind of a rule that did not come from a table, and so deserves less trust. */
#define UNWIND_GUESSED 0x80

/* A frame pointer that leads further than a whole default stack is not one. */
#define MAX_GUESSED_FRAME_SIZE (8 << 20)

/* Call it when @state has been given all of a frame's registers. */
UNWIND_INLINE void unwind_start(struct unwind_state *state)
{
	state->saved_at[UNWIND_FP] = 0;
	state->saved_at[UNWIND_AUX] = 0;
	state->interrupted = true;
	state->sp_is_lost = false;
}

/* A return address may lie in the next function, if the call was its caller's last instruction. */
UNWIND_INLINE __u64 unwind_address(const struct unwind_state *state)
{
	return state->regs.pc - 1 + state->interrupted;
}

UNWIND_INLINE bool follows_syscall(struct unwinder *u)
{
	return arch_is_syscall(unwind_read_code(u, u->state.regs.pc - ARCH_SYSCALL_SIZE));
}

/*
 * C libraries end their tables just before the system call in clone(), since the child comes out of
 * it on another stack, and right after the one in the signal trampoline.
 */
UNWIND_INLINE bool rule_before_syscall(struct unwinder *u, struct unwind_rule *rule)
{
	__u64 syscall = u->state.regs.pc - ARCH_SYSCALL_SIZE;

	if (!follows_syscall(u) || !unwind_table_rule(u, syscall - 1, rule) ||
	    rule->kind == UNWIND_NONE)
		return false;
	if (rule->kind != UNWIND_SIGNAL && !u->state.regs.r[ARCH_REG_SYSCALL_RESULT])
		rule->kind = UNWIND_OUTERMOST; /* the child */
	return true;
}

/* A return address at the start of a function, after no code: makecontext() put it there. */
UNWIND_INLINE bool is_planted(struct unwinder *u, struct unwind_rule *rule)
{
	return unwind_table_rule(u, u->state.regs.pc, rule) && rule->kind != UNWIND_NONE;
}

UNWIND_INLINE void guess_rule(struct unwinder *u, struct unwind_rule *rule)
{
	enum unwind_hint hint = arch_hint(unwind_read_code(u, u->state.regs.pc));

	if (hint == HINT_SIGRETURN)
		*rule = (struct unwind_rule){ .kind = UNWIND_SIGNAL };
	else if (!u->state.interrupted && is_planted(u, rule))
		*rule = (struct unwind_rule){ .kind = UNWIND_OUTERMOST };
	else if (u->state.interrupted && hint == HINT_NO_FRAME)
		*rule = ARCH_RULE_NO_FRAME;
	else
		*rule = ARCH_RULE_NO_TABLE;
	if (u->state.interrupted && hint == HINT_FP_PUSHED)
		rule->cfa_reg = ARCH_REG_SP;
}

UNWIND_INLINE bool is_in_epilogue(struct unwinder *u)
{
	enum epilogue_clue clue = EPILOGUE_MAYBE;

	for (int i = 0; i < ARCH_EPILOGUE_LENGTH && clue == EPILOGUE_MAYBE; i++)
		clue = arch_epilogue_clue(unwind_read_code(u, u->state.regs.pc + 4 * i));
	return clue == EPILOGUE_YES;
}

/* Follows the stack pointer where it has moved and the rule for an interrupted frame has not. */
UNWIND_INLINE void mend_rule(struct unwinder *u, struct unwind_rule *rule)
{
	if (ARCH_SIGRETURN_POP && rule->kind == UNWIND_SIGNAL && follows_syscall(u)) {
		rule->cfa_offset = -ARCH_SIGRETURN_POP;
	} else if (rule->kind == UNWIND_CFA && rule->cfa_offset && is_in_epilogue(u)) {
		rule->cfa_reg = ARCH_REG_SP;
		rule->cfa_offset = 0;
	}
}

/*
 * Finds the rule for the current frame, or returns false if its table is not at hand. A guess for
 * an interrupted frame holds for this moment only; any other rule depends on the address alone.
 */
UNWIND_INLINE bool unwind_choose_rule(struct unwinder *u, struct unwind_rule *rule)
{
	bool guessed;

	if (!unwind_table_rule(u, unwind_address(&u->state), rule))
		return false;
	guessed = rule->kind == UNWIND_NONE;
	if (guessed && !(u->state.interrupted && rule_before_syscall(u, rule)))
		guess_rule(u, rule);
	else if (u->state.interrupted)
		mend_rule(u, rule);
	if (guessed)
		rule->kind |= UNWIND_GUESSED;
	return true;
}

/* Brings FP or AUX into @regs. */
UNWIND_INLINE bool unwind_load(struct unwinder *u, enum unwind_column column, __u8 reg)
{
	struct unwind_state *state = &u->state;
	__u64 address = state->saved_at[column];

	if (!address)
		return true;
	if (address == SAVED_LOST || reg >= UNWIND_NR_REGS ||
	    !unwind_read(u, address, &state->regs.r[reg])) {
		state->saved_at[column] = SAVED_LOST;
		return false;
	}
	state->saved_at[column] = 0;
	return true;
}

UNWIND_INLINE bool get_register(struct unwinder *u, __u64 reg, __u64 *value)
{
	bool known = u->state.interrupted;

	if (reg == ARCH_REG_SP)
		known = true;
	else if (reg == ARCH_REG_FP)
		known = unwind_load(u, UNWIND_FP, ARCH_REG_FP);
	else if (reg == ARCH_REG_AUX)
		known = unwind_load(u, UNWIND_AUX, ARCH_REG_AUX);

	/* For the verifier: keeps the compiler from checking one copy and using another. */
	asm volatile("" : "+r"(reg));
	if (!known || reg >= UNWIND_NR_REGS)
		return false;
	*value = u->state.regs.r[reg];
	return true;
}

/* FP points at this frame's record, if it has one, and the rule says how far that is from the CFA.
 */
UNWIND_INLINE enum walk_end find_cfa_by_frame_record(struct unwinder *u,
						     const struct unwind_rule *rule, __u64 *cfa)
{
	struct unwind_save fp = rule->save[UNWIND_FP], ra = rule->save[UNWIND_RA];

	if (fp.where != UNWIND_AT_CFA || ra.where != UNWIND_AT_CFA || ra.offset != fp.offset + 8 ||
	    !get_register(u, ARCH_REG_FP, cfa) || *cfa < u->state.regs.r[ARCH_REG_SP])
		return WALK_NO_TABLE;
	*cfa -= fp.offset;
	return WALK_ON;
}

UNWIND_INLINE enum walk_end find_cfa(struct unwinder *u, const struct unwind_rule *rule, __u8 kind,
				     __u64 *cfa)
{
	__u64 index = 0;

	if (ARCH_NO_TABLE_LOSES_SP && u->state.sp_is_lost && rule->cfa_reg == ARCH_REG_SP)
		return find_cfa_by_frame_record(u, rule, cfa);
	if (!get_register(u, rule->cfa_reg, cfa)) {
		bool chained =
			ARCH_HAS_BACK_CHAIN && unwind_read(u, u->state.regs.r[ARCH_REG_SP], cfa);

		return chained ? WALK_ON : WALK_BAD_RULE;
	}
	*cfa += rule->cfa_offset;

	if (kind == UNWIND_CFA_PLT && (u->state.regs.pc & 15) >= rule->cfa_addend)
		*cfa += 8;
	if (kind != UNWIND_CFA_LOADED)
		return WALK_ON;

	if (rule->cfa_index != UNWIND_NO_REG && !get_register(u, rule->cfa_index, &index))
		return WALK_BAD_RULE;
	if (!unwind_read(u, *cfa + 8 * index, cfa))
		return WALK_UNREADABLE;
	*cfa += rule->cfa_addend;
	return WALK_ON;
}

UNWIND_INLINE enum walk_end find_return_address(struct unwinder *u, struct unwind_save save,
						__u64 cfa, __u64 *address)
{
	__u64 reg = save.where == UNWIND_SAME ? ARCH_REG_LR : save.offset;

	if (save.where == UNWIND_AT_CFA)
		return unwind_read(u, cfa + save.offset, address) ? WALK_ON : WALK_UNREADABLE;
	if (save.where != UNWIND_SAME && save.where != UNWIND_IN_REG)
		return WALK_BAD_RULE;
	return get_register(u, reg, address) ? WALK_ON : WALK_BAD_RULE;
}

/* Notes where the caller's FP or AUX is. FP comes last, since AUX may be saved relative to it. */
UNWIND_INLINE void follow_register(struct unwinder *u, enum unwind_column column, __u8 reg,
				   struct unwind_save save, __u64 cfa)
{
	__u64 saved_at = SAVED_LOST, value;

	if (reg == UNWIND_NO_REG || save.where == UNWIND_SAME)
		return;
	if (save.where == UNWIND_AT_CFA) {
		saved_at = cfa + save.offset;
	} else if (save.where == UNWIND_AT_FP) {
		if (get_register(u, ARCH_REG_FP, &value))
			saved_at = value + save.offset;
	} else if (save.where == UNWIND_IN_REG) {
		if (get_register(u, save.offset, &u->state.regs.r[reg]))
			saved_at = 0;
	}
	u->state.saved_at[column] = saved_at;
}

UNWIND_INLINE enum walk_end leave_call(struct unwinder *u, const struct unwind_rule *rule,
				       __u8 kind, bool guessed)
{
	struct unwind_state *state = &u->state;
	__u64 sp = state->regs.r[ARCH_REG_SP], cfa, address;
	enum walk_end end;

	end = find_cfa(u, rule, kind, &cfa);
	if (end)
		return end;
	/* Only a leaf can do without stack; anything else would go round in a circle. */
	if (cfa == sp && !state->interrupted)
		return WALK_BAD_RULE;
	if (guessed && (cfa - sp > MAX_GUESSED_FRAME_SIZE || cfa % 8))
		return WALK_BAD_RULE;

	end = find_return_address(u, rule->save[UNWIND_RA], cfa, &address);
	if (end)
		return end;
	address = arch_code_address(address, state->initial_sp);
	/*
	 * Coroutines, and threads on some architectures, start with a null return address. An
	 * interrupted frame that has one is more likely halfway through a switch of stacks.
	 */
	if (!address)
		return guessed || state->interrupted ? WALK_BAD_RULE : WALK_ENTRY;

	follow_register(u, UNWIND_AUX, ARCH_REG_AUX, rule->save[UNWIND_AUX], cfa);
	follow_register(u, UNWIND_FP, ARCH_REG_FP, rule->save[UNWIND_FP], cfa);
	state->regs.pc = address;
	state->regs.r[ARCH_REG_SP] = cfa;
	state->interrupted = false;
	if (ARCH_NO_TABLE_LOSES_SP)
		state->sp_is_lost = guessed && rule->save[UNWIND_FP].where == UNWIND_AT_CFA;
	return WALK_ON;
}

UNWIND_INLINE enum walk_end leave_signal(struct unwinder *u, const struct unwind_rule *rule)
{
	struct unwind_state *state = &u->state;
	__u64 sp = state->regs.r[ARCH_REG_SP] + rule->cfa_offset;

	if (ARCH_NO_TABLE_LOSES_SP && state->sp_is_lost)
		return WALK_NO_TABLE;
	if (!unwind_read_signal_context(u, sp + ARCH_SIGNAL_CONTEXT_OFFSET))
		return WALK_UNREADABLE;
	arch_copy_regs(&state->regs, &u->signal_context);
	unwind_start(state);
	return WALK_ON;
}

/* Describes the current frame in @frame and moves to its caller, by the rule that was chosen. */
UNWIND_INLINE enum walk_end unwind_step(struct unwinder *u, const struct unwind_rule *rule,
					struct native_frame *frame)
{
	struct unwind_state *state = &u->state;
	__u8 kind = rule->kind & ~UNWIND_GUESSED;
	bool guessed = rule->kind & UNWIND_GUESSED;
	enum walk_end end;

	frame->pc = unwind_address(state);
	frame->sp = state->regs.r[ARCH_REG_SP];

	if (kind == UNWIND_SIGNAL || (kind == UNWIND_OUTERMOST && guessed))
		frame->pc = state->regs.pc; /* it has made no call */
	if (kind == UNWIND_SIGNAL)
		return leave_signal(u, rule);
	if (kind == UNWIND_OUTERMOST)
		return WALK_ENTRY;
	if (kind == UNWIND_UNSUPPORTED)
		return WALK_BAD_RULE;
	/* The start-up code of the dynamic linker and of musl has no table, and no room for
	 * callers. */
	if (guessed && state->initial_sp - frame->sp <= ARCH_ENTRY_FRAME_SIZE)
		return WALK_ENTRY;

	end = leave_call(u, rule, kind, guessed);
	return end && guessed ? WALK_NO_TABLE : end;
}
