/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Counts the ticks for which the kernel does not run the sampling program. The kernel skips the
 * program, without counting, while the CPU is in a bpf() call on a map or in a program on a kprobe
 * or tracepoint (bpf_prog_active). Raw tracepoints are exempt, so a program on the end of each
 * timer sees every tick.
 */
#pragma once

#include "bpf/sched/clock.h"

/* The sampling program calls this first. The next timer to end on this CPU is the sampler's. */
static __always_inline void note_tick(struct scratch *scratch)
{
	scratch->timer.has_run = true;
}

/* In wall time, a sample without a stack keeps the tick's time from going to other stacks. */
static __always_inline void count_skipped_tick(struct task_struct *task, __u32 pid, __u32 tid)
{
	__u64 time = bpf_ktime_get_ns();
	struct sample sample;

	if (time >= globals.stop_time)
		return;
	__sync_fetch_and_add(&globals.samples_skipped, 1);
	if (!settings.waits || ring_is_crowded())
		return;
	describe_task(&sample, task, pid, tid, time);
	sample.header.type = RECORD_SKIPPED;
	if (stamp_run(&sample, task))
		send_record(&sample, sizeof(sample), false);
}

SEC("raw_tp/hrtimer_expire_exit")
int on_timer(struct bpf_raw_tracepoint_args *ctx)
{
	struct scratch *scratch = own_scratch();
	struct task_struct *task;
	__u32 pid, tid;

	if (!scratch)
		return 0;
	if (scratch->timer.has_run) {
		scratch->timer = (struct sampling_timer){ .address = ctx->args[0] };
		return 0;
	}
	if (ctx->args[0] != scratch->timer.address)
		return 0;
	task = bpf_get_current_task_btf();
	if (is_sampled(scratch, task, &pid, &tid))
		count_skipped_tick(task, pid, tid);
	return 0;
}
