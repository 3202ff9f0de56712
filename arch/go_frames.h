/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * What the unwinder knows about Go's runtime on every architecture.
 *
 * A Go thread has three stacks: that of the goroutine that it runs; a system stack for the
 * scheduler, the collector and C; and a signal stack. A few functions move between these stacks,
 * and record the way back in the runtime's structures. Such a function's rule has the kind
 * UNWIND_GO, with the size of the frame in cfa_offset and the function's role in cfa_addend.
 * bpf/unwind/go_step.h follows these rules.
 */
#pragma once

#include "arch/unwind.h"

enum go_role {
	GO_SYSTEMSTACK, /* moves to the system stack, unless already on it */
	GO_ASMCGOCALL,	/* likewise, and calls C */
	GO_MORESTACK,	/* moves there from a function's prologue, and never returns */
	GO_MCALL,	/* moves there to give the goroutine up, and never returns */
	GO_CGOCALLBACK, /* moves from C back to the goroutine's stack */
	GO_CLONE,	/* returns in two threads */
	/* The remaining roles do not need the runtime's structures. */
	GO_FROM_C,    /* saves the link register where the rule says, before its first call */
	GO_INJECTED,  /* a signal handler has faked a call to it */
	GO_SCHEDULER, /* was not called by the thread's current goroutine, if any */
	GO_NR_ROLES,
};

/* How asmcgocall() makes room for C, and saves its stack pointer if it stays on one stack. */
struct go_c_call {
	__u8 size;     /* taken from the stack pointer, which is then aligned to 16 */
	__u8 saved_sp; /* from the new stack pointer to the saved one */
	bool is_depth; /* what is saved is the distance from the top of the stack */
};

struct go_stack {
	__u64 low;
	__u64 high;
	__u64 sp; /* where the thread last left this stack */
};

enum go_search {
	GO_NOT_SOUGHT,
	GO_NOT_FOUND,
	GO_FOUND,
	GO_IN_SCHEDULER, /* the walk has passed GO_SCHEDULER, and has no use for the goroutine */
};

/* The stacks of a thread's g0 and current g. A walk rewinds this at each change of stacks. */
struct go_thread {
	struct go_stack system;
	struct go_stack goroutine; /* all 0 if the thread runs none */
	/* Where the goroutine resumes after morestack() or mcall(). */
	__u64 pc;
	__u64 lr;
	__u64 search; /* enum go_search */
};

static inline bool go_role_needs_thread(enum go_role role)
{
	return role < GO_FROM_C;
}

static inline bool go_stack_holds(const struct go_stack *stack, __u64 sp)
{
	return stack->low < sp && sp < stack->high;
}
