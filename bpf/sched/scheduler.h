/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The programs on the scheduler's tracepoints, which update the clocks and subsample the waits. */
#pragma once

#include "bpf/sched/lock_queue.h"

/*
 * A stratum is one thread's waits at one code address and stack pointer. In each window, this many
 * waits of a stratum are sampled whatever the CPU's budget, unless the rate divisor has been
 * raised. The stratum's stride then grows by one for every so many waits. The number is small
 * because every stratum of every thread gets it, on top of the CPU's budget.
 */
#define STRATUM_BUDGET 2

/*
 * Returns the number of waits that this wait stands for, or 0 if it is skipped. The wait's length
 * is not known yet, so a random choice treats short and long waits alike.
 *
 * A CPU samples all of its first waits in each window. Later waits are counted by stratum, so that
 * a frequent wait does not crowd out a rare one. The hash includes the window, so two places that
 * collide in one window are unlikely to collide in the next.
 */
static __always_inline __u32 subsample_wait(struct wait_subsampler *subsampler,
					    struct thread_clock *clock, struct task_struct *task,
					    __u64 now)
{
	__u64 place = 0, stride, stratum_stride, rate_divisor = globals.rate_divisor;
	__u32 window = now >> SUBSAMPLE_WINDOW_BITS;
	__u16 *stratum;

	if (clock->state != WAIT_RUNNABLE) {
		const struct pt_regs *regs = user_regs(task);

		place = mix(mix(window, arch_stack_pointer(regs)), arch_program_counter(regs));
	}
	stratum = &clock->strata.counts[hash_bits(place, STRATUM_BITS)];
	if (subsampler->window != window) {
		subsampler->window = window;
		subsampler->count = 0;
	}
	if (clock->strata.window != window)
		clock->strata = (struct strata){ .window = window };

	stride = 1 + subsampler->count++ * rate_divisor / settings.subsample_budget;
	stratum_stride = (1 + (*stratum)++ / STRATUM_BUDGET) * rate_divisor;
	if (stride > stratum_stride)
		stride = stratum_stride;
	subsampler->random = mix(subsampler->random + 1, now);
	return (subsampler->random >> 32) * stride >> 32 ? 0 : stride;
}

/* Takes the stack that /proc/PID/stack shows, since a sweep can take no other and must agree. */
static __always_inline __u32 take_waiting_kernel_stack(struct sample *sample,
						       struct task_struct *task)
{
	long size = settings.kernel_stacks ?
			    bpf_get_task_stack(task, sample->words,
					       MAX_KERNEL_FRAMES * sizeof(__u64), 0) :
			    0;

	return sample->nr_kernel = size > 0 ? size / sizeof(__u64) : 0;
}

/* Samples the wait if subsampling selects it. Returns the PHASE_ flags to set for the wait. */
static __always_inline __u64 sample_wait(void *ctx, struct thread_clock *clock,
					 struct task_struct *task, __u64 since, __u64 now)
{
	struct scratch *scratch = own_scratch();
	__u32 stride, pid;
	bool is_sent;

	if (!scratch || now >= globals.stop_time)
		return 0;
	stride = subsample_wait(&scratch->wait_subsampler, clock, task, now);
	pid = stride ? process_id(task) : 0;
	if (!pid)
		return 0;

	begin_sample(scratch, task, pid, thread_id(task), now);
	stamp_wait(&scratch->sample, clock, since, task);
	scratch->sample.weight = stride;
	scratch->nr_words = take_waiting_kernel_stack(&scratch->sample, task);
	scratch->walker.lacks_walker = false;
	if (has_user_stack(task))
		take_user_stack(scratch, task, ctx, &walk_switch_slot);
	/* The wait may last for hours, so it is left to a sweep, which has every walker. */
	if (scratch->walker.lacks_walker)
		return 0;
	is_sent = send_sample(scratch);
	watch_lock_queue(scratch);
	count_run_time(now);
	if (!is_sent)
		return 0;
	return stride > 1 ? PHASE_SUBSAMPLED : PHASE_SUBSAMPLED | PHASE_CLAIMED;
}

/*
 * A sweep may be claiming the wait on another CPU. Both sides change the phase atomically, so
 * either this function sees the claim, or the sweep sees that the wait has ended.
 */
static __always_inline void switch_in(struct thread_clock *clock, __u64 now)
{
	__u64 end = phase_end(clock->phase, now);
	__u64 phase = __sync_lock_test_and_set(&clock->phase, end);

	if (phase & (PHASE_SUBSAMPLED | PHASE_CLAIMED))
		send_clock_note(clock, phase, now, CLOCK_SWITCHED_IN);
	clock->woken = 0;
	clock->nr_waits += end > phase_start(phase); /* no wait counts after profiling ends */
}

static __always_inline void switch_out(void *ctx, struct thread_clock *clock,
				       struct task_struct *task, bool is_preempted, __u64 now)
{
	__u64 since, flags;

	/*
	 * A task storage lookup fails if it interrupts another, so a switch may have been missed.
	 */
	if (clock->phase & PHASE_WAITING)
		switch_in(clock, now);
	if (task->__state & TASK_DEAD) {
		stop_clock(clock, now);
		return;
	}
	since = phase_end(clock->phase, now);
	clock->ran += since - phase_start(clock->phase);
	clock->state = is_preempted ? WAIT_RUNNABLE : state_of(task);
	flags = sample_wait(ctx, clock, task, since, now);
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
		switch_out(args, leaving, prev, (bool)args[0], now);
	return 0;
}

SEC("tp_btf/sched_switch")
int enter_switch(void *ctx)
{
	call_slot(ctx, &on_switch_slot);
	return 0;
}

SEC("tp_btf/sched_switch")
int walk_switch(void *ctx)
{
	return run_walkers_apart();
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
		send_clock_note(clock, phase, now, CLOCK_WOKEN);
	return 0;
}
