/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Each thread's clock, which times all its runs and waits for the price of one lookup at a switch.
 * Stacks are taken for few of them, and user space shares out the time of the rest.
 *
 * A clock is never made in the scheduler, where allocating may have to wake a thread. A thread gets
 * one at its birth, at the exec that makes it a target, or from a sweep.
 */
#pragma once

#include "bpf/abi/waits.h"
#include "bpf/sample.h"

#define PHASE_WAITING 1
#define PHASE_SUBSAMPLED 2 /* user space has this wait's stack */
#define PHASE_CLAIMED 4	   /* it stands for itself alone: sure to be picked, or swept */
#define PHASE_UNKNOWN 8	   /* the thread has not been switched since it got its clock */
#define PHASE_FLAGS 15

#define STRATUM_BITS 5

struct thread_clock {
	/* When it last went on or off a CPU, and PHASE_ flags. 0 if the clock stands still. */
	__u64 phase;
	__u64 ran;	/* before then */
	__u64 nr_waits; /* that had ended by then */
	__u64 woken;	/* in this wait; or 0 */
	__u32 id;
	__u32 state; /* enum wait_state, of this wait */
	/* How many waits it has begun in that window, by a hash of their place. */
	struct strata {
		__u32 window;
		__u16 counts[1 << STRATUM_BITS];
	} strata;
};

struct {
	__uint(type, BPF_MAP_TYPE_TASK_STORAGE);
	__uint(map_flags, BPF_F_NO_PREALLOC);
	__type(key, int);
	__type(value, struct thread_clock);
} clocks SEC(".maps");

static __u32 last_clock_id;

static __always_inline struct thread_clock *clock_of(struct task_struct *task)
{
	struct thread_clock *clock = bpf_task_storage_get(&clocks, task, NULL, 0);

	return clock && clock->phase ? clock : NULL;
}

static __always_inline __u64 phase_start(__u64 phase)
{
	return phase & ~PHASE_FLAGS;
}

/* Clocks stop with the run, and never go back. */
static __always_inline __u64 phase_end(__u64 phase, __u64 now)
{
	__u64 time = phase_start(now < globals.stop_time ? now : globals.stop_time);

	return time > phase ? time : phase_start(phase);
}

/* Written seldom, so that the CPUs can share the cache line. */
static __always_inline void ask_for_sweep(void)
{
	if (!globals.sweep.is_wanted)
		globals.sweep.is_wanted = true;
}

/* By the freezer of cgroup v1 or v2. The latter also marks the parent of a vfork, which is in D. */
static __always_inline bool is_frozen(struct task_struct *task, __u32 state)
{
	if (state & TASK_FROZEN)
		return true;
	return state & TASK_INTERRUPTIBLE && bpf_core_field_exists(task->frozen) &&
	       /* NOLINTNEXTLINE(clang-analyzer-core.*): the macro's switch has no default */
	       BPF_CORE_READ_BITFIELD(task, frozen);
}

/* The kernel shows all that a signal cannot end as D, but for idle workers. */
static __always_inline enum wait_state state_of(struct task_struct *task)
{
	__u32 state = task->__state;

	if (state == TASK_RUNNING || state == TASK_WAKING)
		return WAIT_RUNNABLE;
	if (state & (TASK_STOPPED | TASK_TRACED) || is_frozen(task, state))
		return WAIT_STOPPED;
	/* NOLINTNEXTLINE(clang-analyzer-core.*): the macro's switch has no default */
	if (BPF_CORE_READ_BITFIELD(task, in_iowait) ||
	    (state & (TASK_UNINTERRUPTIBLE | TASK_NOLOAD)) == TASK_UNINTERRUPTIBLE)
		return WAIT_IO;
	return WAIT_SLEEPING;
}

/* Makes the sample one of the phase that starts at @since. */
static __always_inline void stamp_sample(struct sample *sample, const struct thread_clock *clock,
					 __u64 since, enum wait_state state)
{
	sample->clock = clock->id;
	sample->since = since;
	sample->ran = clock->ran;
	sample->nr_waits = clock->nr_waits;
	sample->state = state;
}

/* Returns false if the thread has no clock yet. */
static __always_inline bool stamp_run(struct sample *sample, struct task_struct *task)
{
	const struct thread_clock *clock = clock_of(task);
	__u64 phase = clock ? clock->phase : 0;

	if (!phase || phase & PHASE_WAITING)
		return false;
	stamp_sample(sample, clock, phase_start(phase), WAIT_NONE);
	return true;
}

static __always_inline void stamp_wait(struct sample *sample, const struct thread_clock *clock,
				       __u64 since, struct task_struct *task)
{
	const struct pt_regs *regs = user_regs(task);

	stamp_sample(sample, clock, since, clock->state);
	sample->system_call = has_user_stack(task) && !arch_is_compat(regs) ?
				      arch_system_call(regs) :
				      NO_SYSTEM_CALL;
}

/* User space hears of a clock before it hears from it. A wait that starts here has no stack. */
static __always_inline void start_clock(struct task_struct *task, __u64 time, __u64 flags)
{
	struct thread_clock *clock =
		bpf_task_storage_get(&clocks, task, NULL, BPF_LOCAL_STORAGE_GET_F_CREATE);
	struct sample sample;

	if (!clock || ring_is_crowded()) {
		ask_for_sweep();
		return;
	}
	*clock = (struct thread_clock){
		.id = __sync_fetch_and_add(&last_clock_id, 1) + 1,
		.state = flags & PHASE_WAITING ? WAIT_RUNNABLE : WAIT_SLEEPING,
	};
	describe_task(&sample, task, process_id(task), thread_id(task), bpf_ktime_get_ns());
	stamp_sample(&sample, clock, phase_start(time),
		     flags & PHASE_WAITING ? WAIT_RUNNABLE : WAIT_NONE);
	sample.header.type = RECORD_THREAD;
	if (send_record(&sample, sizeof(sample), false))
		__sync_lock_test_and_set(&clock->phase, phase_start(time) | flags);
	else
		ask_for_sweep();
}

/* It may end without a sample, and its time would then be shown under its parent's name. */
static __always_inline void tell_new_name(struct task_struct *task)
{
	struct sample sample;

	if (!clock_of(task) || ring_is_crowded())
		return;
	describe_task(&sample, task, process_id(task), thread_id(task), bpf_ktime_get_ns());
	sample.header.type = RECORD_EXEC;
	if (stamp_run(&sample, task))
		send_record(&sample, sizeof(sample), false);
}

static __always_inline bool clocks_run(__u64 now)
{
	return globals.start_time && now < globals.stop_time;
}

static __always_inline void start_own_clock(struct task_struct *task, __u64 flags)
{
	__u64 now = bpf_ktime_get_ns();

	if (clocks_run(now))
		start_clock(task, now, flags);
}

/* @phase is the one that the note is about, which the clock may have left already. */
static __always_inline void tell_clock(const struct thread_clock *clock, __u64 phase, __u64 now,
				       enum clock_event event)
{
	struct clock_note note = {
		.header = { RECORD_CLOCK, 0, now },
		.since = phase_start(phase),
		.woken = clock->woken,
		.time = phase_end(phase, now),
		.ran = clock->ran,
		.nr_waits = clock->nr_waits,
		.clock = clock->id,
		.event = event,
		.state = phase & PHASE_WAITING ? clock->state : WAIT_NONE,
		.is_claimed = phase & PHASE_CLAIMED,
	};

	if (!send_record(&note, sizeof(note), false))
		__sync_fetch_and_add(&globals.notes_lost, 1);
}

static __always_inline void stop_clock(struct thread_clock *clock, __u64 now)
{
	__u64 phase = __sync_lock_test_and_set(&clock->phase, 0);

	if (phase)
		tell_clock(clock, phase, now, CLOCK_STOPPED);
}
