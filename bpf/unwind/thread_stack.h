/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Finds the bounds of a thread's own stack. Only outside those bounds may a walk end at a
 * coroutine's root, which no table marks: see user/record/step_check.h.
 */
#pragma once

#include "bpf/unwind/cold.h"

#define SMALL_THREAD_STACK (128U << 10)
#define DEFAULT_THREAD_STACK (8U << 20)

/* The kernel reserves everything above mmap_base for the main thread's stack. */
static __always_inline void guess_thread_stack(struct sample *sample, struct task_struct *task,
					       const struct user_thread *thread)
{
	__u64 top = thread_stack_top(task, thread->pointer);

	sample->stack_top = top;
	sample->stack_bottom =
		task->pid == task->tgid ? task->mm->mmap_base : top - DEFAULT_THREAD_STACK;
	/* A signal stack is outside the thread's stack too, but has no coroutine's root. */
	if (!thread->live_stack) {
		sample->stack_top = ~0ULL;
		sample->stack_bottom = 0;
	}
}

/*
 * Returns whether the guessed bounds may both matter and be wrong, for a walk that began at @sp.
 * Even a walk that reached an entry point may have left a coroutine by a stale frame pointer.
 */
static __always_inline bool should_measure_thread_stack(const struct sample *sample, __u64 sp)
{
	__u64 depth = sample->stack_top - sp;

	return sample->end != WALK_ENTRY ||
	       (depth > SMALL_THREAD_STACK && depth < DEFAULT_THREAD_STACK);
}

static long note_stack_bottom(struct task_struct *task, struct vm_area_struct *vma,
			      struct sample **context)
{
	(*context)->stack_bottom = vma->vm_start;
	return 0;
}

/*
 * Replaces the guessed bottom of the stack with the start of its mapping. That costs too much for
 * every sample, and fails while another thread is mapping memory, in which case the guess stays.
 * bpf_find_vma() works only once per interrupt, and the cold path may have used it for the @copied
 * stack.
 */
static __always_inline void measure_thread_stack(struct sample *sample, struct task_struct *task,
						 const struct stack_bounds *copied)
{
	if (task->pid == task->tgid || !sample->stack_bottom)
		return;
	if (sample->end == WALK_COLD && !copied->top && copied->end < sample->stack_top)
		sample->stack_bottom = copied->end;
	else
		bpf_find_vma(task, sample->stack_top - 1, note_stack_bottom, &sample, 0);
}
