/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The steps of building a sample of the current task, and of sending it. */
#pragma once

#include "bpf/command_line.h"
#include "bpf/runtime/dispatch.h"
#include "bpf/target.h"
#include "bpf/thread_pointer.h"
#include "bpf/unwind/cold.h"
#include "bpf/unwind/thread_stack.h"
#include "bpf/unwind/uretprobe.h"

static __always_inline struct scratch *own_scratch(void)
{
	__u32 cpu = bpf_get_smp_processor_id();

	return bpf_map_lookup_elem(&scratches, &cpu);
}

static __always_inline const struct pt_regs *user_regs(struct task_struct *task)
{
	return (void *)bpf_task_pt_regs(task);
}

/*
 * Kernel threads never had a user stack, nor did the workers that io_uring and vhost add to a
 * process. Exec and exit take it away.
 */
static __always_inline bool has_user_stack(struct task_struct *task)
{
	if (task->flags & (PF_KTHREAD | PF_IO_WORKER | PF_USER_WORKER | PF_EXITING))
		return false;
	/* NOLINTNEXTLINE(clang-analyzer-core.*): the macro's switch has no default */
	return !BPF_CORE_READ_BITFIELD(task, in_execve);
}

static __always_inline void copy_name(char *name, struct task_struct *task)
{
	for (__u32 i = 0; i < TASK_NAME_SIZE / sizeof(__u64); i++)
		((__u64 *)name)[i] = ((__u64 *)task->comm)[i];
}

/* Starts a sample without a stack. Here and in describe_thread(), @task need not be current. */
static __always_inline void describe_task(struct sample *sample, struct task_struct *task,
					  __u32 pid, __u32 tid, __u64 time)
{
	struct task_struct *leader = task->group_leader;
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
	if (settings.thread_names)
		sample->thread_start = task->start_time;
	if (settings.details)
		sample->parent = process_id(leader->real_parent);
	copy_name(sample->process_name, leader);
	copy_name(sample->thread_name, task);
}

static __always_inline void describe_thread(struct user_thread *thread, struct task_struct *task,
					    const struct pt_regs *regs, struct sample *sample)
{
	__u64 sp = arch_stack_pointer(regs);
	bool in_futex = settings.waits && sample->system_call == ARCH_FUTEX_CALL &&
			(sample->state == WAIT_SLEEPING || sample->state == WAIT_RUNNABLE);

	thread->pointer = arch_thread_pointer(task, regs);
	thread->live_stack = sp - task->sas_ss_sp < task->sas_ss_size ? 0 : sp;
	guess_thread_stack(sample, task, thread);
	thread->signal_stack = task->sas_ss_sp;
	thread->signal_stack_size = task->sas_ss_size;
	thread->futex = in_futex ? arch_first_argument(regs) : 0;
	thread->lock_queue = 0;
}

static __always_inline void begin_sample(struct scratch *scratch, struct task_struct *task,
					 __u32 pid, __u32 tid, __u64 time)
{
	describe_task(within_reach(&scratch->sample), task, pid, tid, time);
	scratch->nr_words = 0;
	scratch->walker.is_urgent = false;
	if (settings.command_lines && has_user_stack(task))
		send_command_line(scratch, task);
}

/* Unwind rules are for 64-bit frames, so a 32-bit program gets only its leaf. */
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

/*
 * Looking up a process in the processes and runtimes maps is a sixth of a sample's cost. So each
 * CPU caches its last process's entries, until the process or globals.generation changes.
 *
 * A CPU may see the new generation before it sees the change to the map. So the cache also expires
 * after 67 ms (2^26 ns), well within the table heap's grace period.
 */
static __always_inline void look_up_process(struct scratch *scratch)
{
	const struct sample *sample = &scratch->sample;
	__u64 generation = globals.generation, interval = sample->header.time >> 26;
	struct lookup *last = &scratch->lookup;
	const struct process_runtimes *found;
	const struct process_code *code;

	if (last->generation == generation && last->interval == interval &&
	    last->pid == sample->pid && last->start_time == sample->image.start_time)
		return;
	found = bpf_map_lookup_elem(&runtimes, &sample->pid);
	if (found)
		bpf_probe_read_kernel(&scratch->walker.runtimes, sizeof(*found),
				      found); /* memcpy() */
	*last = (struct lookup){ generation, interval, sample->image.start_time, sample->pid,
				 found };
	code = bpf_map_lookup_elem(&processes, &sample->pid);
	/* A map element can be reused at any moment, so it is the copy that gets checked. */
	if (code)
		scratch->unwinder.code = *code;
	else
		scratch->unwinder.code.version = 0;
}

/*
 * A program that a function has tail-called returns to that function's caller. So the runtimes'
 * walkers can be a program of their own, which takes less time to load than a whole sampler.
 *
 * For the verifier: Linux 6.1 allows a tail call only in a function that returns int.
 */
static __noinline int call_program(void *ctx, void *slot)
{
	call_slot(ctx, slot);
	return 0;
}

/* The body of that program. */
static __always_inline int run_walkers_apart(void)
{
	struct scratch *scratch = own_scratch();

	if (scratch)
		run_walkers(scratch);
	return 0;
}

static __always_inline void walk_runtimes(struct scratch *scratch, const struct pt_regs *regs,
					  void *ctx, void *walkers_slot)
{
	if (!scratch->lookup.has_runtimes)
		return;
	arch_copy_regs(&scratch->walker.regs, regs);
	if (ARCH_SAVES_THREAD_POINTER_LATE && scratch->sample.pid == scratch->sample.tid)
		refresh_thread_pointer(&scratch->walker);
	prepare_walkers(scratch);
	if (settings.walkers_apart)
		call_program(ctx, walkers_slot);
	else
		run_walkers(scratch);
}

/* The word of the sample at which items wait while native frames are still to be added. */
static __always_inline __u32 parking_place(void)
{
	return settings.sample_words - settings.item_words;
}

/* Runs the walkers in the middle of the native walk, and then finishes that. */
static __always_inline void cross_bridges(struct scratch *scratch, const struct pt_regs *regs,
					  void *ctx, void *walkers_slot)
{
	struct bridges *bridges = within_reach(&scratch->bridges);

	scratch->nr_native_words = scratch->nr_words;
	scratch->nr_words = parking_place();
	bridges->count = bridges->next = 0;
	unwind_load(&scratch->unwinder, ARCH_REG_FP);
	walk_runtimes(scratch, regs, ctx, walkers_slot);
	bridges->are_known = true;
	scratch->nr_words = scratch->nr_native_words;
	resume_native(scratch);
}

static __always_inline void fetch_parked_items(struct scratch *scratch)
{
	__u64 words = scratch->sample.nr_items * WORDS(struct interp_item);
	void *items = sample_room(scratch, settings.item_words);

	opaque(words);
	if (!items || words > settings.item_words) {
		scratch->sample.nr_items = 0;
		return;
	}
	/* This serves as memmove(), since it copies from the first byte to the last. */
	bpf_probe_read_kernel(items, words * sizeof(__u64),
			      &scratch->sample.words[parking_place()]);
	scratch->nr_words += words;
}

static __always_inline void take_user_stack(struct scratch *scratch, struct task_struct *task,
					    void *ctx, void *walkers_slot)
{
	struct unwind_state *state = &scratch->unwinder.state;
	const struct pt_regs *regs = user_regs(task);

	arch_copy_regs(&state->regs, regs);
	if (arch_is_compat(regs)) {
		take_leaf_only(scratch);
		return;
	}
	describe_thread(&scratch->walker.thread, task, regs, &scratch->sample);
	state->initial_sp = scratch->sample.image.initial_sp;
	state->far_bits = settings.far_bits;
	unwind_start(state);
	find_probed_returns(&state->probed, task);

	look_up_process(scratch);
	walk_native(scratch);
	if (settings.bridges && scratch->sample.end == WALK_PAUSED)
		cross_bridges(scratch, regs, ctx, walkers_slot);
	if (scratch->sample.end == WALK_COLD)
		start_cold_path(scratch, task, scratch->walker.thread.pointer);
	if (should_measure_thread_stack(&scratch->sample, arch_stack_pointer(regs)))
		measure_thread_stack(&scratch->sample, task, &scratch->unwinder.stacks);
	if (settings.bridges && scratch->bridges.are_known)
		fetch_parked_items(scratch);
	else
		walk_runtimes(scratch, regs, ctx, walkers_slot);
}

/* User space drains the ring on a timer, and is woken only for a cold sample or a filling ring. */
static __always_inline bool send_record(void *record, __u64 size, bool urgent)
{
	urgent |= bpf_ringbuf_query(current_ring(), BPF_RB_AVAIL_DATA) > globals.ring_size / 4;
	return !bpf_ringbuf_output(current_ring(), record, size,
				   urgent ? BPF_RB_FORCE_WAKEUP : BPF_RB_NO_WAKEUP);
}

/*
 * The last quarter of the ring is reserved for the notes that end waits. If such a note were lost,
 * user space would make the wait too long. The limit is the same as for stack copies, so a wait
 * whose stack could not be copied whole is not sent, and is left to a sweep.
 */
static __always_inline bool ring_is_crowded(void)
{
	return settings.waits && !ring_has_room();
}

static __always_inline bool send_sample(struct scratch *scratch)
{
	__u64 words = scratch->nr_words;

	__sync_fetch_and_add(&globals.samples_taken, 1);
	opaque(words);
	if (words <= settings.sample_words && !ring_is_crowded() &&
	    send_record(&scratch->sample, sizeof(struct sample) + words * sizeof(__u64),
			scratch->sample.end == WALK_COLD || scratch->walker.is_urgent))
		return true;
	__sync_fetch_and_add(&globals.samples_lost, 1);
	return false;
}

static __always_inline void count_run_time(__u64 start)
{
	if (settings.details)
		__sync_fetch_and_add(&globals.run_time, bpf_ktime_get_ns() - start);
}
