/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* What runs at the scheduler's tracepoints: it keeps the clocks, and picks waits to sample. */
#pragma once

#include "bpf/sched/lock_queue.h"

/* From there on to the end of a window, ever fewer of one stratum's waits are picked. */
#define STRATUM_BUDGET 2

/*
 * Returns for how many waits this one stands, or 0 if it is passed over. Its length is not known
 * yet, so a pick at random is fair to short and long ones alike.
 *
 * A CPU's first waits of each window are all picked. The later ones are told apart by thread and
 * place, so that a rare one is not passed over for the sake of a frequent one. Two places that
 * share a stratum in one window are unlikely to do so in the next.
 */
static __always_inline __u32 subsample_wait(struct picking *picking, struct thread_clock *clock,
					    struct task_struct *task, __u64 now)
{
	__u64 place = 0, stride, stratum_stride, rate_divisor = globals.rate_divisor;
	__u32 window = now >> SUBSAMPLE_WINDOW_BITS;
	__u16 *stratum;

	if (clock->state != WAIT_RUNNABLE) {
		const struct pt_regs *regs = user_regs(task);

		place = mix(mix(window, arch_stack_pointer(regs)), arch_program_counter(regs));
	}
	stratum = &clock->strata.counts[hash_bits(place, STRATUM_BITS)];
	if (picking->window != window) {
		picking->window = window;
		picking->count = 0;
	}
	if (clock->strata.window != window)
		clock->strata = (struct strata){ .window = window };

	stride = 1 + picking->count++ * rate_divisor / settings.subsample_budget;
	stratum_stride = (1 + (*stratum)++ / STRATUM_BUDGET) * rate_divisor;
	if (stride > stratum_stride)
		stride = stratum_stride;
	picking->random = mix(picking->random + 1, now);
	return (picking->random >> 32) * stride >> 32 ? 0 : stride;
}

/* The walk that /proc/PID/stack shows, since it is the only one that a sweep can have too. */
static __always_inline __u32 take_waiting_kernel_stack(struct sample *sample,
						       struct task_struct *task)
{
	long size = settings.kernel_stacks ?
			    bpf_get_task_stack(task, sample->words,
					       MAX_KERNEL_FRAMES * sizeof(__u64), 0) :
			    0;

	return sample->nr_kernel = size > 0 ? size / sizeof(__u64) : 0;
}

/* Returns the PHASE_ flags that the wait has earned. */
static __always_inline __u64 sample_wait(struct thread_clock *clock, struct task_struct *task,
					 __u64 since, __u64 now)
{
	struct scratch *scratch = own_scratch();
	__u32 stride, pid;
	bool is_sent;

	if (!scratch || now >= globals.stop_time)
		return 0;
	stride = subsample_wait(&scratch->picking, clock, task, now);
	pid = stride ? process_id(task) : 0;
	if (!pid)
		return 0;

	begin_sample(scratch, task, pid, thread_id(task), now);
	stamp_wait(&scratch->sample, clock, since, task);
	scratch->sample.weight = stride;
	scratch->nr_words = take_waiting_kernel_stack(&scratch->sample, task);
	if (has_user_stack(task))
		take_user_stack(scratch, task);
	is_sent = send_sample(scratch);
	watch_lock_queue(scratch);
	count_run_time(now);
	if (!is_sent)
		return 0;
	return stride > 1 ? PHASE_SUBSAMPLED : PHASE_SUBSAMPLED | PHASE_CLAIMED;
}

/* A sweep may claim the wait at this very moment. One of us then sees what the other has done. */
static __always_inline void switch_in(struct thread_clock *clock, __u64 now)
{
	__u64 end = phase_end(clock->phase, now);
	__u64 phase = __sync_lock_test_and_set(&clock->phase, end);

	if (phase & (PHASE_SUBSAMPLED | PHASE_CLAIMED))
		tell_clock(clock, phase, now, CLOCK_SWITCHED_IN);
	clock->woken = 0;
	clock->nr_waits += end > phase_start(phase); /* none counts once the run is over */
}

static __always_inline void switch_out(struct thread_clock *clock, struct task_struct *task,
				       bool is_preempted, __u64 now)
{
	__u64 since, flags;

	/* A lookup fails if it interrupts another, so a switch can have been missed. */
	if (clock->phase & PHASE_WAITING)
		switch_in(clock, now);
	if (task->__state & TASK_DEAD) {
		stop_clock(clock, now);
		return;
	}
	since = phase_end(clock->phase, now);
	clock->ran += since - phase_start(clock->phase);
	clock->state = is_preempted ? WAIT_RUNNABLE : state_of(task);
	flags = sample_wait(clock, task, since, now);
	clock->phase = since | PHASE_WAITING | flags;
	if (!(flags & PHASE_CLAIMED))
		ask_for_sweep();
}

SEC("tp_btf/sched_switch")
int on_switch(__u64 *args)
{
	struct task_struct *prev = (void *)args[1];
	struct thread_clock *leaving, *coming;
	__u64 now;

	poll_lock_queues(prev);
	leaving = clock_of(prev);
	coming = clock_of((void *)args[2]);
	if (!leaving && !coming)
		return 0;
	now = bpf_ktime_get_ns();
	if (coming)
		switch_in(coming, now);
	if (leaving)
		switch_out(leaving, prev, (bool)args[0], now);
	return 0;
}

SEC("tp_btf/sched_wakeup")
int on_wakeup(__u64 *args)
{
	struct thread_clock *clock = clock_of((void *)args[0]);
	__u64 phase, now;

	if (!clock)
		return 0;
	phase = clock->phase;
	if (!(phase & PHASE_WAITING) || clock->state == WAIT_RUNNABLE || clock->woken)
		return 0;
	now = bpf_ktime_get_ns();
	clock->woken = phase_end(phase, now);
	if (phase & PHASE_CLAIMED && clock->woken - phase_start(phase) >= LONG_WAIT)
		tell_clock(clock, phase, now, CLOCK_WOKEN);
	return 0;
}
