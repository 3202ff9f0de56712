// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
/* What runs in the kernel at each tick, and as tasks come, go and move. */
#include "bpf/sched/idle.h"
#include "bpf/sched/sweep.h"
#include "bpf/sched/timer.h"

/* The kernel's view of a perf_event program's context; the registers are of the code that ran. */
struct bpf_perf_event_data {
	__u64 regs[ARCH_USER_REGS_SIZE / sizeof(__u64)];
	__u64 sample_period;
};

/*
 * Page faults and context switches can come a million times a second. The first few of each 8 ms
 * are all sampled, and then ever fewer, down to one in 61. Each stands for those that were passed
 * over.
 */
static __always_inline __u64 thin_out(struct thinning *thinning, __u64 time)
{
	__u32 stride, weight;

	if (thinning->interval != time >> 23) {
		thinning->interval = time >> 23;
		thinning->events = 0;
	}
	stride = 1 + thinning->events++ / 16;
	weight = ++thinning->passed;
	if (weight < stride && weight < 61)
		return 0;
	thinning->passed = 0;
	return weight;
}

/* 0 if there is to be no sample. */
static __always_inline __u64 weigh(struct scratch *scratch, struct bpf_perf_event_data *ctx,
				   __u64 time)
{
	if (time >= globals.stop_time)
		return 0;
	if (settings.weighing == WEIGH_SUBSAMPLED)
		return thin_out(&scratch->thinning, time);
	return settings.weighing == WEIGH_PERIOD ? ctx->sample_period : 1;
}

static __always_inline void take_kernel_stack(struct scratch *scratch, void *ctx)
{
	long size = bpf_get_stack(ctx, scratch->sample.words, MAX_KERNEL_FRAMES * sizeof(__u64), 0);

	if (size > 0)
		scratch->nr_words = scratch->sample.nr_kernel = size / sizeof(__u64);
}

SEC("perf_event")
int on_sample(struct bpf_perf_event_data *ctx)
{
	struct task_struct *task = bpf_get_current_task_btf();
	struct scratch *scratch = own_scratch();
	__u64 time, weight;
	__u32 pid, tid;

	if (!scratch)
		return 0;
	if (settings.weighing == WEIGH_SAMPLES)
		note_tick(scratch);
	if (!is_sampled(scratch, task, &pid, &tid))
		return 0;
	time = bpf_ktime_get_ns();
	weight = weigh(scratch, ctx, time);
	if (!weight)
		return 0;

	begin_sample(scratch, task, pid, tid, time);
	scratch->sample.weight = weight;
	if (settings.waits && !stamp_run(&scratch->sample, task))
		return 0;
	if (settings.kernel_stacks && !arch_user_mode((struct pt_regs *)ctx->regs))
		take_kernel_stack(scratch, ctx);
	if (settings.user_stacks && has_user_stack(task))
		take_user_stack(scratch, task);
	send_sample(scratch);
	if (settings.waits) {
		watch_lock_queue(scratch);
		poll_lock_queues(task);
	}
	count_run_time(time);
	return 0;
}

SEC("tp_btf/task_newtask")
int on_fork(__u64 *args)
{
	struct task_struct *child = (void *)args[0];

	follow_fork(child);
	if (settings.waits && is_target_thread(child))
		start_own_clock(child, PHASE_WAITING | PHASE_SUBSAMPLED | PHASE_CLAIMED);
	return 0;
}

/* Until its exec, a started command is still running the profiler's code. */
SEC("tp_btf/sched_process_exec")
int on_exec(__u64 *args)
{
	struct task_struct *task = (void *)args[0];
	__u32 pid = process_id(task);

	if (settings.waits)
		tell_new_name(task);
	if (!pid || pid != globals.launched_pid)
		return 0;
	if (settings.waits)
		start_own_clock(task, 0);
	set_target(pid, true);
	globals.launched_pid = 0;
	return 0;
}

SEC("tp_btf/cgroup_attach_task")
int on_cgroup_move(__u64 *args)
{
	struct task_struct *task = (void *)args[2];
	__u32 pid = process_id(task);

	if (pid)
		follow_cgroup(task->group_leader, pid, is_target(pid));
	if (settings.waits)
		ask_for_sweep();
	return 0;
}

/*
 * Run by the profiler to name one kernel address. Asking kallsyms this way takes microseconds,
 * where reading /proc/kallsyms takes tens of milliseconds, and it knows code that was loaded since.
 */
SEC("raw_tp")
int name_address(struct bpf_raw_tracepoint_args *ctx)
{
	static const char format[] = "%ps";
	__u64 address = ctx->args[0];

	bpf_snprintf(globals.symbol, sizeof(globals.symbol), format, &address, sizeof(address));
	return 0;
}

char LICENSE[] SEC("license") = "Dual BSD/GPL";
