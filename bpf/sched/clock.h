/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Each target thread has a clock, which times all its runs and waits at the cost of one lookup per
 * context switch. A run or a wait is called a phase. Stacks are taken for only a few waits, and
 * user space divides the rest of the time among those samples: see docs/internals/off-cpu.md.
 *
 * A clock is never created inside the scheduler, where an allocation may have to wake a thread. A
 * thread gets its clock when it is created, at the exec that makes it a target, or from a sweep.
 */
#pragma once

#include "bpf/abi/waits.h"
#include "bpf/sample.h"

#define PHASE_WAITING 1
#define PHASE_SUBSAMPLED 2 /* user space has this wait's stack */
#define PHASE_CLAIMED 4	   /* the wait stands for no other: it had stride 1, or was swept */
#define PHASE_UNKNOWN 8	   /* the thread has not been switched since it got its clock */
#define PHASE_FLAGS 15

#define STRATUM_BITS 5

struct thread_clock {
	/* When the thread last went on or off a CPU, with PHASE_ flags. 0 for a stopped clock. */
	__u64 phase;
	__u64 ran;	/* time on a CPU before this phase */
	__u64 nr_waits; /* waits that ended before this phase */
	__u64 woken;	/* when the thread was woken from this wait; or 0 */
	__u32 id;
	__u32 state; /* enum wait_state, of this wait */
	/* How many waits the thread has begun in @window, by a hash of where it waited. */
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

/* Returns @now, but no later than the end of profiling and no earlier than the phase's start. */
static __always_inline __u64 phase_end(__u64 phase, __u64 now)
{
	__u64 time = phase_start(now < globals.stop_time ? now : globals.stop_time);

	return time > phase ? time : phase_start(phase);
}

/* The flag is written only when it changes, so that the CPUs can share its cache line. */
static __always_inline void ask_for_sweep(void)
{
	if (!globals.sweep.is_wanted)
		globals.sweep.is_wanted = true;
}

/*
 * Returns whether the freezer of cgroup v1 or v2 has stopped the task. The v2 freezer also marks
 * the parent of a vfork, but that task is in state D and does not count.
 */
static __always_inline bool is_frozen(struct task_struct *task, __u32 state)
{
	if (state & TASK_FROZEN)
		return true;
	return state & TASK_INTERRUPTIBLE && bpf_core_field_exists(task->frozen) &&
	       /* NOLINTNEXTLINE(clang-analyzer-core.*): the macro's switch has no default */
	       BPF_CORE_READ_BITFIELD(task, frozen);
}

/* As in the kernel's state D, any uninterruptible sleep counts as I/O, except an idle worker's. */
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

/* Assigns the sample to the phase that starts at @since. */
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

/*
 * The clock starts only once its RECORD_THREAD has been sent, so that no other record of the clock
 * can come first. A wait that starts here has no stack.
 */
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

/*
 * Sends a thread's name after an exec. The thread may end without a sample, and its time would then
 * be shown under its parent's name.
 */
static __always_inline void send_new_name(struct task_struct *task)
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

/* Sends a note about @phase, which the clock may already have left. */
static __always_inline void send_clock_note(const struct thread_clock *clock, __u64 phase,
					    __u64 now, enum clock_event event)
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
		send_clock_note(clock, phase, now, CLOCK_STOPPED);
}
