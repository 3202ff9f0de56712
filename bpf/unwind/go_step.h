/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * The step out of the functions in which Go's runtime changes stacks or fakes a call.
 * arch/go_frames.h lists their roles. Like step.h, this code is compiled into both BPF and user
 * space.
 *
 * find_go_thread() must already have filled in the state's go_thread. That struct is empty for a
 * thread that is just starting, and for a C thread that has not yet been given a g. Neither kind
 * has changed stacks.
 *
 * A sample can land on any instruction of these functions, so a step never assumes that the change
 * has been made. It checks which stack the stack pointer is on.
 */
#pragma once

#include "bpf/unwind/step.h"
#include "go.h"

#define GO_HAS_LR (ARCH_REG_LR != UNWIND_NO_REG)

/*
 * The most bytes that asmcgocall(), and mcall() or morestack(), use after moving to the system
 * stack. A caller that was already on that stack has always used more.
 */
#define GO_MAX_C_CALL 80
#define GO_MAX_MCALL 40

UNWIND_INLINE __u64 go_sp(const struct unwinder *u)
{
	return u->state.regs.r[ARCH_REG_SP];
}

/* For the verifier: the index is a constant, also where the architecture has no such register. */
#define go_register(u, reg) ((u)->state.regs.r[(reg) % UNWIND_NR_REGS])

/* Without a link register, the return address lies above the frame. */
UNWIND_INLINE __u64 go_frame_end(__u64 sp, __s32 size)
{
	return sp + size + (GO_HAS_LR ? 0 : sizeof(__u64));
}

UNWIND_INLINE bool is_on_goroutine(const struct unwinder *u)
{
	return go_stack_holds(&u->state.go.goroutine, go_sp(u));
}

/* Returns whether this is the first frame since the thread moved to the system stack. */
UNWIND_INLINE bool opens_system_stack(const struct unwinder *u, __u64 max_size)
{
	return u->state.go.system.sp - go_sp(u) <= max_size;
}

/* Go has no callee-saved register but the frame pointer, which each frame that needs it saves. */
UNWIND_INLINE enum walk_end go_return_to(struct unwinder *u, __u64 pc, __u64 sp)
{
	struct unwind_state *state = &u->state;

	state->regs.pc = pc;
	state->regs.r[ARCH_REG_SP] = sp;
	state->saved_at[UNWIND_FP] = SAVED_LOST;
	state->saved_at[UNWIND_AUX] = SAVED_LOST;
	state->interrupted = false;
	state->sp_is_lost = false;
	return pc ? WALK_ON : WALK_BAD_RULE;
}

/* The ordinary step, from a frame of @size bytes at @sp. */
UNWIND_INLINE enum walk_end leave_go_frame(struct unwinder *u, __u64 sp, __s32 size)
{
	__u64 pc = go_register(u, ARCH_REG_LR);

	u->state.regs.r[ARCH_REG_SP] = sp;
	if (GO_HAS_LR && !size) {
		if (!u->state.interrupted)
			return WALK_BAD_RULE;
	} else if (!unwind_read(u, GO_HAS_LR ? sp : sp + size, &pc)) {
		return WALK_UNREADABLE;
	}
	return go_return_to(u, pc, go_frame_end(sp, size));
}

/* The step for a function that runs on the system stack, but whose frame is on the goroutine's. */
UNWIND_INLINE enum walk_end leave_by_goroutine(struct unwinder *u, __s32 size)
{
	const struct go_stack *stack = &u->state.go.goroutine;

	return go_stack_holds(stack, stack->sp) ? leave_go_frame(u, stack->sp, size) :
						  WALK_BAD_RULE;
}

/* Returns whether the link register holds the return address, as it does until the first call. */
UNWIND_INLINE bool returns_by_lr(struct unwinder *u, enum go_role role)
{
	struct unwind_rule rule;

	if (!GO_HAS_LR || !u->state.interrupted)
		return false;
	return !unwind_table_rule(u, go_register(u, ARCH_REG_LR) - 1, &rule) ||
	       rule.kind != UNWIND_GO || rule.cfa_addend != role;
}

UNWIND_INLINE enum walk_end leave_systemstack(struct unwinder *u, __s32 size)
{
	__u64 saved;

	if (u->state.go.search != GO_FOUND)
		return WALK_BAD_RULE;
	if (is_on_goroutine(u))
		return leave_go_frame(u, go_sp(u), size);
	if (opens_system_stack(u, ARCH_GO_MIN_FRAME) && (size || !GO_HAS_LR))
		return leave_by_goroutine(u, size);
	/* systemstack() pops its frame before its tail call, which the table may not show. */
	if (returns_by_lr(u, GO_SYSTEMSTACK) && unwind_read(u, go_sp(u), &saved) &&
	    saved != go_register(u, ARCH_REG_LR))
		size = 0;
	return leave_go_frame(u, go_sp(u), size);
}

/* Returns asmcgocall()'s own stack pointer if its frame has the layout @call, or else 0. */
UNWIND_INLINE __u64 sp_before_c_call(struct unwinder *u, struct go_c_call call)
{
	__u64 sp;

	if (!unwind_read(u, go_sp(u) + call.saved_sp, &sp))
		return 0;
	if (call.is_depth)
		sp = u->state.go.system.high - sp;
	return ((sp - call.size) & -16) == go_sp(u) ? sp : 0;
}

UNWIND_INLINE enum walk_end leave_asmcgocall(struct unwinder *u, __s32 size)
{
	__u64 sp;

	if (is_on_goroutine(u) || (GO_HAS_LR && !size))
		return leave_go_frame(u, go_sp(u), size);
	if (opens_system_stack(u, GO_MAX_C_CALL))
		return leave_by_goroutine(u, size);
	sp = sp_before_c_call(u, ARCH_GO_C_CALL) ?: sp_before_c_call(u, ARCH_GO_OLD_C_CALL);
	return sp ? leave_go_frame(u, sp, size) : WALK_BAD_RULE;
}

/*
 * Returns to a caller that is still in its prologue and has no frame. With a link register, the
 * caller's own return address is not yet in memory, so the caller is treated as if it had been
 * interrupted at its call.
 */
UNWIND_INLINE enum walk_end return_to_prologue(struct unwinder *u, __u64 pc, __u64 sp, __u64 lr)
{
	enum walk_end end = go_return_to(u, pc, sp);

	if (GO_HAS_LR) {
		u->state.regs.pc -= ARCH_INSN_ALIGNMENT;
		u->state.interrupted = true;
		go_register(u, ARCH_REG_LR) = lr;
	}
	return end;
}

/*
 * Leaves morestack() or mcall(). Once the thread has released its goroutine, which may then run
 * elsewhere, that function is the root of the scheduler's stack.
 */
UNWIND_INLINE enum walk_end leave_one_way_call(struct unwinder *u, enum go_role role, __s32 size)
{
	const struct go_thread *go = &u->state.go;
	__u64 pc = go->pc, sp = go->goroutine.sp, lr = go->lr;

	if (!is_on_goroutine(u)) {
		if (!go->goroutine.high)
			return go->search == GO_NOT_FOUND ? WALK_BAD_RULE : WALK_ENTRY;
		if (!opens_system_stack(u, GO_MAX_MCALL))
			return WALK_BAD_RULE;
	} else if (!GO_HAS_LR) {
		return leave_go_frame(u, go_sp(u), size);
	} else if (returns_by_lr(u, role)) {
		pc = go_register(u, ARCH_REG_LR);
		sp = go_sp(u);
		lr = go_register(u, ARCH_GO_REG_MORESTACK);
	}
	if (!go_stack_holds(&go->goroutine, sp))
		return WALK_BAD_RULE;
	return role == GO_MCALL ? go_return_to(u, pc, sp) : return_to_prologue(u, pc, sp, lr);
}

/*
 * cgocallback() has a frame on each stack. Its frame on the goroutine's stack lies where the call
 * to C left that stack. Its frame on the system stack was called from C, and holds the system
 * stack's previously saved stack pointer.
 */
UNWIND_INLINE enum walk_end leave_cgocallback(struct unwinder *u, __s32 size)
{
	struct go_thread *go = &u->state.go;
	__u64 sp = go_sp(u);

	if (is_on_goroutine(u)) {
		go->goroutine.sp = go_frame_end(sp, size);
		sp = u->state.regs.r[ARCH_REG_SP] = go->system.sp;
	}
	if (sp == go->system.sp && !unwind_read(u, sp + ARCH_GO_CALLBACK_SAVED_SP, &go->system.sp))
		return WALK_UNREADABLE;
	return leave_go_frame(u, sp, size);
}

/* Without a back chain, the caller's frame pointer is saved just below the return address. */
UNWIND_INLINE enum walk_end leave_for_c(struct unwinder *u, const struct unwind_rule *rule)
{
	__u64 cfa = go_sp(u) + rule->cfa_offset, saved_at = cfa + rule->save[UNWIND_RA].offset;
	__u64 pc = go_register(u, ARCH_REG_LR);
	bool is_saved = !returns_by_lr(u, GO_FROM_C);
	enum walk_end end;

	if (is_saved && !unwind_read(u, saved_at, &pc))
		return WALK_UNREADABLE;
	end = go_return_to(u, code_address(&u->state, pc), cfa);
	if (!ARCH_HAS_BACK_CHAIN)
		u->state.saved_at[UNWIND_FP] = is_saved ? saved_at - sizeof(__u64) : 0;
	return end;
}

/* The caller was interrupted. The signal handler has pushed the caller's link register, if any. */
UNWIND_INLINE enum walk_end leave_injected_call(struct unwinder *u, __s32 size)
{
	enum walk_end end = leave_go_frame(u, go_sp(u), size);

	if (end)
		return end;
	u->state.interrupted = true;
	if (!GO_HAS_LR)
		return WALK_ON;
	if (!unwind_read(u, go_sp(u), &go_register(u, ARCH_REG_LR)))
		return WALK_UNREADABLE;
	u->state.regs.r[ARCH_REG_SP] += ARCH_GO_MIN_FRAME;
	return WALK_ON;
}

/* The new thread starts at the very top of a stack whose bounds its g does not have yet. */
UNWIND_INLINE enum walk_end leave_clone(struct unwinder *u)
{
	if (is_on_goroutine(u) || go_stack_holds(&u->state.go.system, go_sp(u)))
		return leave_go_frame(u, go_sp(u), 0);
	return WALK_ENTRY;
}

/* Does for a rule of the kind UNWIND_GO what unwind_step() does for the others. */
UNWIND_INLINE enum walk_end unwind_go_step(struct unwinder *u, const struct unwind_rule *rule,
					   struct native_frame *frame)
{
	enum go_role role = rule->cfa_addend;
	__s32 size = rule->cfa_offset;

	*frame = (struct native_frame){ .pc = unwind_address(&u->state),
					.sp = go_sp(u),
					.is_exact = u->state.interrupted };
	if (ARCH_NO_TABLE_LOSES_SP && u->state.sp_is_lost && role != GO_ASMCGOCALL)
		return WALK_NO_TABLE;

	switch (role) {
	case GO_SYSTEMSTACK:
		return leave_systemstack(u, size);
	case GO_ASMCGOCALL:
		return leave_asmcgocall(u, size);
	case GO_MORESTACK:
	case GO_MCALL:
		return leave_one_way_call(u, role, size);
	case GO_CGOCALLBACK:
		return leave_cgocallback(u, size);
	case GO_CLONE:
		return leave_clone(u);
	case GO_FROM_C:
		return GO_HAS_LR ? leave_for_c(u, rule) : WALK_BAD_RULE;
	case GO_INJECTED:
		return leave_injected_call(u, size);
	case GO_SCHEDULER:
		u->state.go = (struct go_thread){ .search = GO_IN_SCHEDULER };
		return leave_go_frame(u, go_sp(u), size);
	default:
		return WALK_BAD_RULE;
	}
}
