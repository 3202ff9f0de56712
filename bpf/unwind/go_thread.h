/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Finds the stacks of a Go thread. The search needs nothing from the program's file, so it also
 * serves the cold path, which must copy those stacks before the program is known to be Go. Like the
 * interpreters' walkers, this code is also compiled into user space, for the sweeper.
 */
#pragma once

#include "bpf/runtime/interp.h"
#include "go.h"

/* Offsets in the g and m of src/runtime/runtime2.go. */
#define G_STACK_LOW 0
#define G_STACK_HIGH 8
#define G_M 48
#define G_SCHED_SP 56
#define G_SCHED_PC 64
#define M_G0 0

/* These offsets are Go 1.25's. They follow a gobuf, which was one word longer before that. */
#define G_SCHED_LR 88
#define M_GSIGNAL 72
#define M_CURG 184

/* With cgo, the linkers decide where the current g lies among the thread-local variables. */
#define GO_MAX_TLS_SIZE (64 << 10)
#define TLS_CHUNK_WORDS (INTERP_OBJECT_SIZE / sizeof(__u64))

/* Go gives a signal stack of this size to each thread that has none. */
#define GO_SIGNAL_STACK_SIZE (32 << 10)

/* asmcgocall() keeps the g within so many words of its stack pointer. */
#define GO_FRAME_WORDS 7

/* A signal may have interrupted the runtime this far down the system stack. */
#define GO_SYSTEM_STACK_DEPTH (32 << 10)

static __always_inline bool is_g_of(struct interp_walker *w, __u64 g, __u64 m)
{
	return g && read_word(w, g + G_M) == m;
}

static __always_inline void read_go_stack(struct interp_walker *w, __u64 g, struct go_stack *stack)
{
	stack->low = read_word(w, g + G_STACK_LOW);
	stack->high = read_word(w, g + G_STACK_HIGH);
	stack->sp = read_word(w, g + G_SCHED_SP);
}

/*
 * Fills in the unwinder's go_thread if @g points at a g. The test is that its m has a g0 and a
 * gsignal, which both point back at the m.
 *
 * For the verifier: a global function is checked once, however often a loop calls it.
 */
__noinline int read_go_thread(struct scratch *scratch, __u64 g)
{
	struct interp_walker *w;
	struct go_thread *go;
	__u64 m, shift = 0;

	if (!scratch || g < STACK_PAGE_SIZE || g % sizeof(g))
		return false;
	w = &scratch->walker;
	go = &scratch->unwinder.state.go;
	m = read_word(w, g + G_M);
	g = m < STACK_PAGE_SIZE ? 0 : read_word(w, m + M_G0);
	if (!is_g_of(w, g, m))
		return false;
	if (!is_g_of(w, read_word(w, m + M_GSIGNAL), m)) {
		__u64 gsignal = read_word(w, m + M_GSIGNAL + sizeof(__u64));

		/* While the runtime starts, the main thread has no gsignal and no goroutine. */
		if (gsignal && !is_g_of(w, gsignal, m))
			return false;
		shift = sizeof(__u64);
	}

	go->search = GO_FOUND;
	read_go_stack(w, g, &go->system);
	g = read_word(w, m + M_CURG + shift);
	if (is_g_of(w, g, m)) {
		read_go_stack(w, g, &go->goroutine);
		go->pc = read_word(w, g + G_SCHED_PC);
		go->lr = read_word(w, g + G_SCHED_LR + shift);
	}
	return true;
}

static long search_tls_chunk(__u32 index, struct scratch **context)
{
	struct scratch *scratch = *context;
	struct interp_walker *w = &scratch->walker;
	__s64 offset = (__s64)index * INTERP_OBJECT_SIZE;

	if (ARCH_GO_FIRST_TLS < 0)
		offset = -offset - INTERP_OBJECT_SIZE;
	if (bpf_probe_read_user(w->object, INTERP_OBJECT_SIZE,
				(void *)(w->thread.pointer + offset)))
		return 1;
#pragma nounroll
	for (__u32 i = 0; i < TLS_CHUNK_WORDS; i++)
		if (read_go_thread(scratch, w->object[i]))
			return 1;
	return 0;
}

/*
 * Looks for the thread's g, at most once per sample. The cheapest places come first:
 *
 *   - The thread-local variable is always right. With a link register, only cgo maintains it.
 *   - The g register is right except in C and in the vDSO.
 *   - Without cgo, a call to the vDSO saves that register at the bottom of the signal stack.
 *   - asmcgocall() saves the g in its frame, which the walk may have reached.
 *
 * For the verifier: this too is a global function, so that it is checked once.
 */
__noinline int find_go_thread(struct scratch *scratch)
{
	struct unwind_state *state;
	struct interp_walker *w;

	if (!scratch || scratch->unwinder.state.go.search != GO_NOT_SOUGHT)
		return 0;
	w = &scratch->walker;
	state = &scratch->unwinder.state;
	state->go = (struct go_thread){ .search = GO_NOT_FOUND };
	if (read_go_thread(scratch, read_word(w, w->thread.pointer + ARCH_GO_FIRST_TLS)) ||
	    read_go_thread(scratch, state->regs.r[ARCH_GO_REG_G]))
		return 0;
	/* Every Go thread has a signal stack, once it has started. */
	if (!w->thread.signal_stack_size ||
	    read_go_thread(scratch, read_word(w, w->thread.signal_stack)))
		return 0;
#pragma nounroll
	for (__u64 i = 0; i < GO_FRAME_WORDS; i++)
		if (read_go_thread(scratch, read_word(w, state->regs.r[ARCH_REG_SP] + 8 * i)))
			return 0;
	if (w->thread.signal_stack_size == GO_SIGNAL_STACK_SIZE)
		bpf_loop(GO_MAX_TLS_SIZE / INTERP_OBJECT_SIZE, search_tls_chunk, &scratch, 0);
	return 0;
}

/* The runtime may know only the rough bounds of a stack that the C library has allocated. */
static __always_inline bool has_exact_bounds(const struct go_stack *stack)
{
	return (stack->low | stack->high) % STACK_PAGE_SIZE == 0;
}

/* Pages are copied whole, since a later copy of a page replaces any earlier copy. */
static __always_inline struct stack_range pages_of(__u64 start, __u64 end)
{
	if (end - start > MAX_COLD_STACK)
		end = start + MAX_COLD_STACK;
	return (struct stack_range){ start & -STACK_PAGE_SIZE,
				     (end + STACK_PAGE_SIZE - 1) & -STACK_PAGE_SIZE };
}

/* The goroutine's own stack pointer is stale in the vDSO and in a signal handler. */
static __always_inline struct stack_range goroutine_pages(const struct go_stack *stack)
{
	if (stack->high - stack->low <= MAX_COLD_STACK)
		return pages_of(stack->low, stack->high);
	return pages_of(go_stack_holds(stack, stack->sp) ? stack->sp : stack->high - MAX_COLD_STACK,
			stack->high);
}

static __always_inline __u64 system_stack_top(const struct scratch *scratch)
{
	const struct unwind_state *state = &scratch->unwinder.state;
	const struct go_stack *stack = &state->go.system;

	if (has_exact_bounds(stack))
		return stack->high;
	if (state->initial_sp - stack->sp < MAX_COLD_STACK)
		return state->initial_sp + TOP_MARGIN;
	if (scratch->walker.thread.pointer - stack->sp < MAX_COLD_STACK)
		return scratch->walker.thread.pointer;
	return stack->high;
}

/*
 * For a Go thread, adds its other stacks to what the cold path copies. Go's stacks lie in its heap,
 * so the copy of the current stack is also limited to that stack's bounds.
 */
static __always_inline void add_go_stacks(struct scratch *scratch, struct stack_bounds *stacks)
{
	const struct go_thread *go = &scratch->unwinder.state.go;
	__u64 sp = scratch->unwinder.state.regs.r[ARCH_REG_SP], lead = 0, end = 0;

	find_go_thread(scratch);
	if (go->search != GO_FOUND)
		return;
	if (go_stack_holds(&go->goroutine, sp))
		end = go->goroutine.high;
	else
		stacks->others[0] = goroutine_pages(&go->goroutine);

	if (!end && go_stack_holds(&go->system, sp)) {
		end = has_exact_bounds(&go->system) ? go->system.high : 0;
	} else if (go->system.sp) {
		lead = end ? 0 : GO_SYSTEM_STACK_DEPTH;
		stacks->others[1] = pages_of(go->system.sp - lead, system_stack_top(scratch));
	}
	if (end) {
		stacks->end = pages_of(sp, end).end;
		stacks->top = 0;
	}
}
