// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
/*
 * The BPF object: the sampling program, and the tracepoints that follow fork, exec and moves
 * between cgroups. The programs for off-CPU time, idle CPUs and skipped ticks are in bpf/sched.
 */
#include "bpf/mmap_filter.h"
#include "bpf/sched/idle.h"
#include "bpf/sched/sweep.h"
#include "bpf/sched/timer.h"

/* The context of a perf_event program. @regs are the registers of the interrupted code. */
struct bpf_perf_event_data {
	__u64 regs[ARCH_USER_REGS_SIZE / sizeof(__u64)];
	__u64 sample_period;
};

/*
 * Page faults and context switches can come a million times a second, so each CPU subsamples them.
 * The stride, which is the number of events that one sample stands for, returns to 1 in each window
 * of 8 ms. Rare events are therefore all sampled.
 */
#define EVENT_WINDOW_BITS 23

/* A window's first 16 events are all sampled. The stride grows by one with each further 16. */
#define EVENTS_PER_STRIDE 16

/*
 * Limits how many events are attributed to one stack. 61 is prime, so samples at this stride do
 * not keep landing on the same event of a loop whose cycle is shorter.
 */
#define MAX_EVENT_STRIDE 61

/* Returns the number of events that this event's sample stands for, or 0 if it is skipped. */
static __always_inline __u64 subsample_event(struct event_subsampler *subsampler, __u64 time)
{
	__u32 stride, weight;

	if (subsampler->window != time >> EVENT_WINDOW_BITS) {
		subsampler->window = time >> EVENT_WINDOW_BITS;
		subsampler->events = 0;
	}
	stride = 1 + subsampler->events++ / EVENTS_PER_STRIDE;
	weight = ++subsampler->skipped;
	if (weight < stride && weight < MAX_EVENT_STRIDE)
		return 0;
	subsampler->skipped = 0;
	return weight;
}

/* Returns the weight of the sample, or 0 if no sample is to be taken. */
static __always_inline __u64 weigh(struct scratch *scratch, struct bpf_perf_event_data *ctx,
				   __u64 time)
{
	if (time >= globals.stop_time)
		return 0;
	if (settings.weighing == WEIGH_SUBSAMPLED)
		return subsample_event(&scratch->event_subsampler, time);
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
		take_user_stack(scratch, task, ctx, &walk_sample_slot);
	send_sample(scratch);
	if (settings.waits) {
		watch_lock_queue(scratch);
		poll_lock_queues(task);
	}
	count_run_time(time);
	return 0;
}

SEC("perf_event")
int enter_sample(void *ctx)
{
	call_slot(ctx, &on_sample_slot);
	return 0;
}

SEC("perf_event")
int walk_sample(void *ctx)
{
	return run_walkers_apart();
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
		send_new_name(task);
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
 * User space runs this program to symbolize one kernel address. Asking kallsyms this way takes
 * microseconds, whereas reading /proc/kallsyms takes tens of milliseconds. It also finds code that
 * was loaded after the run began.
 */
SEC("raw_tp")
int name_address(struct bpf_raw_tracepoint_args *ctx)
{
	static const char format[] = "%ps";
	__u64 address = ctx->args[0];

	bpf_snprintf(globals.symbol, sizeof(globals.symbol), format, &address, sizeof(address));
	return 0;
}

/* User space runs this program to find the ID of a hook, and so need not read the kernel's BTF. */
SEC("syscall")
int find_type(__u64 *kind)
{
	return (int)bpf_btf_find_by_name_kind(globals.symbol, sizeof(globals.symbol), *kind, 0);
}
