// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
/* What runs in the kernel at each tick: filter, take both stacks, send them. */
#include "bpf/cold.h"
#include "bpf/command_line.h"
#include "bpf/runtimes.h"
#include "bpf/target.h"

/* The kernel's view of a perf_event program's context; the registers are of the code that ran. */
struct bpf_perf_event_data {
	struct pt_regs regs;
	__u64 sample_period;
};

/* Kernel threads and io_uring workers never had a user stack; exec and exit take it away. */
static __always_inline bool has_user_stack(struct task_struct *task)
{
	if (task->flags & (PF_KTHREAD | PF_IO_WORKER | PF_EXITING))
		return false;
	/* NOLINTNEXTLINE(clang-analyzer-core.*): the macro's switch has no default */
	return !BPF_CORE_READ_BITFIELD(task, in_execve);
}

static __always_inline void copy_name(char *name, struct task_struct *task)
{
	for (__u32 i = 0; i < TASK_NAME_SIZE / sizeof(__u64); i++)
		((__u64 *)name)[i] = ((__u64 *)task->comm)[i];
}

static __always_inline void begin_sample(struct scratch *scratch, struct task_struct *task,
					 __u32 pid, __u32 tid, __u64 time)
{
	struct task_struct *leader = task->group_leader;
	struct sample *sample = &scratch->sample;
	struct mm_struct *mm = task->mm;

	*sample = (struct sample){
		.header = { RECORD_SAMPLE, bpf_get_smp_processor_id(), time },
		.pid = pid,
		.tid = tid,
		.image = { leader->start_time, task->self_exec_id, mm->exec_vm, mm->start_stack },
		.end = WALK_NO_STACK,
	};
	if (settings.cgroups)
		sample->cgroup = task->cgroups->dfl_cgrp->kn->id;
	if (settings.details)
		sample->parent = process_id(leader->real_parent);
	copy_name(sample->process_name, leader);
	copy_name(sample->thread_name, task);
	scratch->nr_words = 0;
}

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
	if (settings.weighing == WEIGH_THINNED)
		return thin_out(&scratch->thinning, time);
	return settings.weighing == WEIGH_PERIOD ? ctx->sample_period : 1;
}

static __always_inline void take_kernel_stack(struct scratch *scratch, void *ctx)
{
	long size = bpf_get_stack(ctx, scratch->sample.words, MAX_KERNEL_FRAMES * sizeof(__u64), 0);

	if (size > 0)
		scratch->nr_words = scratch->sample.nr_kernel = size / sizeof(__u64);
}

/* The rules are for 64-bit frames. */
static __always_inline void take_leaf_only(struct scratch *scratch)
{
	struct native_frame *frame = sample_room(scratch, WORDS(*frame));

	scratch->sample.end = WALK_COMPAT;
	if (!frame)
		return;
	*frame = (struct native_frame){ .pc = scratch->unwinder.state.regs.pc };
	scratch->nr_words += WORDS(*frame);
	scratch->sample.nr_native = 1;
}

static __always_inline void take_user_stack(struct scratch *scratch, struct task_struct *task)
{
	const struct pt_regs *regs = (void *)bpf_task_pt_regs(task);
	__u64 thread_pointer = arch_thread_pointer(&task->thread, regs);
	struct unwind_state *state = &scratch->unwinder.state;

	arch_copy_regs(&state->regs, regs);
	if (arch_is_compat(regs)) {
		take_leaf_only(scratch);
		return;
	}
	state->initial_sp = scratch->sample.image.initial_sp;
	state->far_bits = settings.far_bits;
	unwind_start(state);

	walk_native(scratch);
	if (scratch->sample.end == WALK_COLD)
		hand_over(scratch, task, thread_pointer);
	if (settings.interpreters)
		walk_runtimes(scratch, thread_pointer);
}

/* User space drains on a timer. It is woken only to load a table, or when the ring is filling. */
static __always_inline void send_sample(struct scratch *scratch)
{
	bool urgent = scratch->sample.end == WALK_COLD ||
		      bpf_ringbuf_query(&ring, BPF_RB_AVAIL_DATA) > settings.ring_size / 4;
	__u64 words = scratch->nr_words;

	__sync_fetch_and_add(&globals.samples_taken, 1);
	opaque(words);
	if (words > settings.sample_words ||
	    bpf_ringbuf_output(&ring, &scratch->sample,
			       sizeof(struct sample) + words * sizeof(__u64),
			       urgent ? BPF_RB_FORCE_WAKEUP : BPF_RB_NO_WAKEUP))
		__sync_fetch_and_add(&globals.samples_lost, 1);
}

SEC("perf_event")
int on_sample(struct bpf_perf_event_data *ctx)
{
	struct task_struct *task = bpf_get_current_task_btf();
	__u32 pid = process_id(task), tid, cpu;
	struct scratch *scratch;
	__u64 time, weight;

	if (!is_target(pid))
		return 0;
	tid = thread_id(task);
	if (settings.chosen_threads && !bpf_map_lookup_elem(&threads, &tid))
		return 0;
	cpu = bpf_get_smp_processor_id();
	scratch = bpf_map_lookup_elem(&scratches, &cpu);
	if (!scratch)
		return 0;
	time = bpf_ktime_get_ns();
	weight = weigh(scratch, ctx, time);
	if (!weight)
		return 0;

	begin_sample(scratch, task, pid, tid, time);
	scratch->sample.weight = weight;
	if (settings.command_lines && has_user_stack(task))
		tell_command_line(scratch, task);
	if (settings.kernel_stacks && !arch_user_mode(&ctx->regs))
		take_kernel_stack(scratch, ctx);
	if (settings.user_stacks && has_user_stack(task))
		take_user_stack(scratch, task);
	send_sample(scratch);
	if (settings.details)
		__sync_fetch_and_add(&globals.run_time, bpf_ktime_get_ns() - time);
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
