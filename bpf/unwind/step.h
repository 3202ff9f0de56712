/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * The step from a frame to its caller, by a rule that has already been chosen. This code is
 * compiled into the BPF program, and into user space for the cold path and the tests. It reads
 * memory only through the operations of unwinder.h.
 */
#pragma once

#include "bpf/unwind/unwinder.h"

/* Call this once @state has all the registers of an interrupted frame. */
UNWIND_INLINE void unwind_start(struct unwind_state *state)
{
	state->saved_at[UNWIND_FP] = 0;
	state->saved_at[UNWIND_AUX] = 0;
	state->interrupted = true;
	state->sp_is_lost = false;
	state->lacks_rule = false;
}

/* Whether nothing but the frame pointer or one instruction speaks for @rule. */
UNWIND_INLINE bool is_mere_guess(const struct unwind_rule *rule)
{
	__u8 kind = unwind_kind_of(rule);

	return rule->kind & UNWIND_GUESSED && (kind == UNWIND_CFA || kind == UNWIND_UNSUPPORTED);
}

/*
 * Call this for a guess in generated code. Such code may run on a stack of its own, and call C on
 * the thread's stack. User space keeps a step between the two only if the code bears it out.
 */
UNWIND_INLINE void unwind_allow_stack_switch(struct unwind_rule *rule)
{
	if ((rule->kind & ~UNWIND_LOSES_SP) == (UNWIND_CFA | UNWIND_GUESSED) &&
	    rule->cfa_reg == ARCH_REG_FP)
		rule->kind += UNWIND_ANY_STACK - UNWIND_CFA;
}

/*
 * Returns the address whose rule applies. For a caller, that is just before the return address,
 * which lies in the next function if the call was the caller's last instruction.
 */
UNWIND_INLINE __u64 unwind_address(const struct unwind_state *state)
{
	return state->regs.pc - 1 + state->interrupted;
}

UNWIND_INLINE __u64 code_address(const struct unwind_state *state, __u64 return_address)
{
	return arch_code_address(return_address, state->initial_sp | state->far_bits);
}

UNWIND_INLINE bool is_near_initial_sp(const struct unwind_state *state)
{
	return state->initial_sp - state->regs.r[ARCH_REG_SP] <= ARCH_ENTRY_FRAME_SIZE;
}

/*
 * Restores a return address that a uretprobe has replaced. Call this before choosing the frame's
 * rule. The kernel's trampoline is at the start of a page, so other addresses need no search.
 */
UNWIND_INLINE void unwind_undo_return_probe(struct unwind_state *state)
{
	if (state->interrupted || state->regs.pc % STACK_PAGE_SIZE)
		return;
	for (__u32 i = 0; i < MAX_PROBED_RETURNS && i < state->probed.count; i++) {
		if (state->probed.items[i].sp == state->regs.r[ARCH_REG_SP]) {
			state->regs.pc = code_address(state, state->probed.items[i].address);
			return;
		}
	}
}

/*
 * Returns whether the state's registers hold the current frame's value of @reg. FP and AUX are
 * first loaded from where a callee has saved them.
 */
UNWIND_RARE int unwind_load(struct unwinder *u, __u64 reg)
{
	__u64 *saved_at, *value, address;

	if (!u)
		return false;
	if (reg != ARCH_REG_FP && (reg != ARCH_REG_AUX || reg == UNWIND_NO_REG))
		return u->state.interrupted;
	saved_at = &u->state.saved_at[reg == ARCH_REG_FP ? UNWIND_FP : UNWIND_AUX];
	value = &u->state.regs.r[reg == ARCH_REG_FP ? ARCH_REG_FP : ARCH_REG_AUX % UNWIND_NR_REGS];
	address = *saved_at;
	if (!address)
		return true;
	*saved_at = address != SAVED_LOST && unwind_read(u, address, value) ? 0 : SAVED_LOST;
	return !*saved_at;
}

UNWIND_INLINE bool get_register(struct unwinder *u, __u64 reg, __u64 *value)
{
	bool known = reg == ARCH_REG_SP || unwind_load(u, reg);

	/* For the verifier: keeps the compiler from checking one copy and using another. */
	asm volatile("" : "+r"(reg));
	if (!known || reg >= UNWIND_NR_REGS)
		return false;
	*value = u->state.regs.r[reg];
	return true;
}

/*
 * Finds the CFA when the stack pointer is not known. FP points at this frame's record, if there is
 * one, and the rule gives the record's distance from the CFA.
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
	if (kind != UNWIND_CFA_LOADED && kind != UNWIND_CFA_CHASED)
		return WALK_ON;

	if (rule->cfa_index != UNWIND_NO_REG && !get_register(u, rule->cfa_index, &index))
		return WALK_BAD_RULE;
	if (!unwind_read(u, *cfa + 8 * index, cfa) ||
	    (kind == UNWIND_CFA_CHASED && !unwind_read(u, *cfa, cfa)))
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
	if (ARCH_HAS_BACK_CHAIN && guessed && !cfa)
		return WALK_ENTRY;
	if (guessed && ((cfa - sp > MAX_GUESSED_FRAME_SIZE && kind != UNWIND_ANY_STACK) || cfa % 8))
		return WALK_BAD_RULE;

	end = find_return_address(u, rule->save[UNWIND_RA], cfa, &address);
	if (end)
		return end;
	address = code_address(state, address);
	/*
	 * Coroutines, and threads on some architectures, start with a null return address. An
	 * interrupted frame that has one may be halfway through a switch of stacks, so user space
	 * judges it, like any other address that is not code.
	 */
	if (!address && (is_near_initial_sp(state) || (!guessed && !state->interrupted)))
		return WALK_ENTRY;
	if (!address && guessed)
		return WALK_BAD_RULE;
	if (cfa == sp && address == state->regs.pc)
		return WALK_BAD_RULE;

	follow_register(u, UNWIND_AUX, ARCH_REG_AUX, rule->save[UNWIND_AUX], cfa);
	follow_register(u, UNWIND_FP, ARCH_REG_FP, rule->save[UNWIND_FP], cfa);
	state->regs.pc = address;
	state->regs.r[ARCH_REG_SP] = cfa;
	state->interrupted = false;
	if (ARCH_NO_TABLE_LOSES_SP)
		state->sp_is_lost = rule->kind & UNWIND_LOSES_SP;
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

UNWIND_INLINE enum step_kind step_kind_of(const struct unwind_rule *rule)
{
	__u8 kind = unwind_kind_of(rule);

	if (kind == UNWIND_HANDOVER)
		return STEP_INFERRED;
	if (HAS_JIT_RULES && kind == UNWIND_BRIDGE)
		return STEP_BRIDGED;
	if (HAS_JIT_RULES && rule->kind & UNWIND_LEARNED)
		return STEP_LEARNED;
	if (!(rule->kind & UNWIND_GUESSED) || kind == UNWIND_SIGNAL || kind == UNWIND_OUTERMOST)
		return STEP_TABLE;
	if (kind == UNWIND_INFERRED || rule->kind & UNWIND_GENERATED)
		return STEP_INFERRED;
	return kind == UNWIND_CFA && rule->cfa_reg == ARCH_REG_SP ? STEP_GUESSED :
								    STEP_FRAME_POINTER;
}

/* Describes the current frame in @frame and moves to its caller, by the rule that was chosen. */
UNWIND_INLINE enum walk_end unwind_step(struct unwinder *u, const struct unwind_rule *rule,
					struct native_frame *frame)
{
	struct unwind_state *state = &u->state;
	__u8 kind = unwind_kind_of(rule);
	bool guessed = rule->kind & UNWIND_GUESSED;
	bool made_no_call = state->interrupted || kind == UNWIND_SIGNAL ||
			    (kind == UNWIND_OUTERMOST && guessed);
	enum walk_end end;

	*frame = (struct native_frame){ .pc = state->regs.pc - !made_no_call,
					.sp = state->regs.r[ARCH_REG_SP],
					.step = step_kind_of(rule),
					.is_exact = made_no_call };
	if (kind == UNWIND_SIGNAL)
		return leave_signal(u, rule);
	if (kind == UNWIND_OUTERMOST)
		return WALK_ENTRY;
	if (kind == UNWIND_UNSUPPORTED)
		return guessed ? WALK_NO_TABLE : WALK_BAD_RULE;
	/* The entry points of the dynamic linker and of musl have no table, and never return. */
	if (guessed && kind != UNWIND_INFERRED && is_near_initial_sp(state))
		return WALK_ENTRY;

	end = leave_call(u, rule, kind, guessed || kind == UNWIND_HANDOVER);
	return guessed && end != WALK_ON && end != WALK_ENTRY ? WALK_NO_TABLE : end;
}
