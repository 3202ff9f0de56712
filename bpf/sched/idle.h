/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Tracks when an idle CPU is in a softirq or in a device's interrupt handler. The idle task is
 * sampled during that work, and never in the idle loop. The kernel's preempt count would also tell
 * the two apart, but its location differs between architectures and releases.
 */
#pragma once

#include "bpf/sample.h"

/* Returns NULL unless this CPU is running its idle task. */
static __always_inline struct scratch *idle_scratch(void)
{
	return bpf_get_current_pid_tgid() ? NULL : own_scratch();
}

/* Each exit tracepoint is attached before its entry, so that no entry is seen without its exit. */
SEC("raw_tp/softirq_exit")
int on_softirq_exit(void *ctx)
{
	struct scratch *scratch = idle_scratch();

	if (scratch)
		scratch->idle.in_softirq = false;
	return 0;
}

SEC("raw_tp/softirq_entry")
int on_softirq(void *ctx)
{
	struct scratch *scratch = idle_scratch();

	if (scratch)
		scratch->idle.in_softirq = true;
	return 0;
}

/* The handler has already returned, so its address is added as the leaf of this stack. */
static __always_inline void sample_handler(struct scratch *scratch,
					   struct bpf_raw_tracepoint_args *ctx, __u64 now)
{
	struct sample *sample = within_reach(&scratch->sample);
	struct irqaction *action = (void *)ctx->args[1];
	long size = settings.kernel_stacks ?
			    bpf_get_stack(ctx, sample->words + 1,
					  (MAX_KERNEL_FRAMES - 1) * sizeof(__u64), 0) :
			    0;

	describe_task(sample, bpf_get_current_task_btf(), 0, 0, now);
	sample->header.type = RECORD_INTERRUPT;
	sample->weight = 1;
	sample->words[0] = (__u64)BPF_CORE_READ(action, handler);
	scratch->nr_words = sample->nr_kernel = size > 0 ? 1 + size / sizeof(__u64) : 0;
	send_sample(scratch);
}

/*
 * A PMU's interrupt can sample a handler, but the timer's interrupt is held off until the idle loop
 * resumes. So a tick that fell due while the handler ran is sampled here, unless the CPU is in a
 * softirq, where the timer will sample it.
 */
SEC("raw_tp/irq_handler_exit")
int on_interrupt_exit(struct bpf_raw_tracepoint_args *ctx)
{
	struct scratch *scratch = idle_scratch();
	struct hrtimer *timer;
	__u64 since, due, now;

	if (!scratch)
		return 0;
	since = scratch->idle.handler_since;
	scratch->idle.handler_since = 0;
	timer = (void *)scratch->timer.address;
	if (!since || !timer || scratch->idle.in_softirq)
		return 0;
	due = BPF_CORE_READ(timer, _softexpires);
	now = bpf_ktime_get_ns();
	if (since <= due && due < now && now < globals.stop_time)
		sample_handler(scratch, ctx, now);
	return 0;
}

SEC("raw_tp/irq_handler_entry")
int on_interrupt(void *ctx)
{
	struct scratch *scratch = idle_scratch();

	if (scratch)
		scratch->idle.handler_since = bpf_ktime_get_ns();
	return 0;
}
