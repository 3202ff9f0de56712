/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Where a thread's own stack lies. Only elsewhere may a stack end at a coroutine's root, which no
 * table marks: see user/record/step_check.h.
 */
#pragma once

#include "bpf/unwind/cold.h"

#define SMALL_THREAD_STACK (128U << 10)
#define DEFAULT_THREAD_STACK (8U << 20)

/* The kernel leaves all that is above the other mappings to the main thread's stack. */
static __always_inline void guess_thread_stack(struct sample *sample, struct task_struct *task,
					       const struct user_thread *thread)
{
	__u64 top = thread_stack_top(task, thread->pointer);

	sample->stack_top = top;
	sample->stack_bottom =
		task->pid == task->tgid ? task->mm->mmap_base : top - DEFAULT_THREAD_STACK;
	/* A signal stack is elsewhere too, but has no root. */
	if (!thread->live_stack) {
		sample->stack_top = ~0ULL;
		sample->stack_bottom = 0;
	}
}

/*
 * Whether the guess may matter and be wrong, for a walk that began at @sp. Even one that reached an
 * entry point may have left a coroutine by a stale frame pointer.
 */
static __always_inline bool doubts_thread_stack(const struct sample *sample, __u64 sp)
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
 * This costs too much for every sample, and leaves the guess while another thread maps memory. An
 * interrupt can look up only one mapping, which the cold path may have done for the @copied stack.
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
