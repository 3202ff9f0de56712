/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * The BPF half of a sweep, which is a task iterator. A sweep starts and stops the threads' clocks,
 * and claims the waits that have lasted long enough. If a claimed wait has not been sampled, the
 * sweep lists the thread, and user space reads its stack.
 */
#pragma once

#include "bpf/sched/scheduler.h"

/* Only one sweep runs at a time. A sample can interrupt it, so it cannot use a CPU's scratch. */
static __u64 swept_words[WORDS(struct swept_thread) + MAX_KERNEL_FRAMES];

static __always_inline void describe_user_side(struct swept_thread *swept, struct task_struct *task)
{
	const struct pt_regs *regs = user_regs(task);
	struct sample *sample = &swept->sample;

	arch_copy_regs(&swept->regs, regs);
	describe_thread(&swept->thread, task, regs, sample);
	find_probed_returns(&swept->probed, task);
	find_stacks(&swept->stacks, task, arch_stack_pointer(regs), swept->thread.pointer);
	swept->arguments_start = task->mm->arg_start;
	swept->arguments_end = task->mm->arg_end;
	swept->title_end = title_end(task->mm);
	sample->end = arch_is_compat(regs) ? WALK_COMPAT : WALK_COLD;
	measure_thread_stack(sample, task, &swept->stacks);
}

static __always_inline void list_thread(struct seq_file *list, const struct thread_clock *clock,
					struct task_struct *task, __u64 phase, __u64 now)
{
	struct swept_thread *swept = (void *)swept_words;

	describe_task(&swept->sample, task, process_id(task), thread_id(task), now);
	stamp_wait(&swept->sample, clock, phase_start(phase), task);
	take_waiting_kernel_stack(&swept->sample, task);
	if (has_user_stack(task))
		describe_user_side(swept, task);
	bpf_seq_write(list, swept_words, sizeof(swept_words));
}

/* NOLINTBEGIN(clang-analyzer-core.*): the macro's switch has no default */
static __always_inline bool is_on_cpu(struct task_struct *task)
{
	return !bpf_core_field_exists(task->on_cpu) ? task == bpf_get_current_task_btf() :
						      BPF_CORE_READ_BITFIELD(task, on_cpu);
}
/* NOLINTEND(clang-analyzer-core.*) */

/*
 * Finds out whether a thread with a new clock is running or waiting. The sched_switch tracepoint
 * fires before on_cpu changes, so on_cpu cannot be trusted when the clock starts. It can be trusted
 * at the next sweep, if the thread has not been switched since.
 */
static __always_inline void learn_phase(struct thread_clock *clock, struct task_struct *task,
					__u64 phase)
{
	__u64 known = phase_start(phase) | (is_on_cpu(task) ? 0 : PHASE_WAITING);
	enum wait_state state = state_of(task);

	if (__sync_val_compare_and_swap(&clock->phase, phase, known) == phase &&
	    known & PHASE_WAITING)
		clock->state = state;
}

/* If the wait ends before user space has read its stack, the clock's note precedes the sample. */
static __always_inline void claim_wait(struct seq_file *list, struct thread_clock *clock,
				       struct task_struct *task, __u64 now)
{
	__u64 phase = clock->phase;

	if ((phase & (PHASE_WAITING | PHASE_CLAIMED)) != PHASE_WAITING)
		return;
	if (now < phase + globals.sweep.min_age || is_on_cpu(task)) {
		ask_for_sweep();
		return;
	}
	if (__sync_val_compare_and_swap(&clock->phase, phase, phase | PHASE_CLAIMED) != phase)
		return;
	if (phase & PHASE_SUBSAMPLED)
		send_clock_note(clock, phase | PHASE_CLAIMED, now, CLOCK_CLAIMED);
	else
		list_thread(list, clock, task, phase, now);
}

/*
 * Starts the clock of a target thread that has none. A thread that is still being created is left
 * to the task_newtask tracepoint or the next sweep. An exiting thread gets a clock only while it
 * sleeps, since otherwise its last switch might come before the clock has started.
 */
static __always_inline void start_missing_clock(struct task_struct *task, __u64 now)
{
	__u32 state = task->__state;

	if (state & TASK_DEAD)
		return;
	if (task->flags & PF_EXITING ? state & (TASK_INTERRUPTIBLE | TASK_UNINTERRUPTIBLE) :
				       !(state & TASK_NEW))
		start_clock(task, globals.sweep.is_first ? globals.start_time : now, PHASE_UNKNOWN);
	ask_for_sweep();
}

SEC("iter/task")
int sweep(struct bpf_iter__task *ctx)
{
	struct task_struct *task = ctx->task;
	struct thread_clock *clock;
	__u64 now;

	if (!task)
		return 0;
	clock = clock_of(task);
	if (!clock && !is_target_thread(task))
		return 0;
	now = bpf_ktime_get_ns();
	if (!clock) {
		if (globals.sweep.is_first || clocks_run(now))
			start_missing_clock(task, now);
		return 0;
	}
	if (clock->phase & PHASE_UNKNOWN)
		learn_phase(clock, task, clock->phase);
	if (globals.sweep.is_last ||
	    (settings.cgroup && !(task->flags & PF_EXITING) && !is_target_thread(task)))
		stop_clock(clock, now);
	else if (!globals.sweep.is_first)
		claim_wait(ctx->meta->seq, clock, task, now);
	return 0;
}
