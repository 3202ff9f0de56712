/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Which tasks are profiled. All IDs are as the profiler's own PID namespace numbers them. */
#pragma once

#include "bpf/maps.h"

#define MAX_CGROUP_DEPTH 64

static __u32 own_level;
static struct pid_namespace *own_namespace;

/* Returns @pid, offset so that numbers[0] is the entry for the namespace at @level. */
static __always_inline struct pid *at_level(struct pid *pid, __u32 level)
{
	return (void *)pid + (__u64)level * bpf_core_field_size(pid->numbers[0]);
}

/* Run once by the profiler, in its own context, before anything is attached. */
SEC("raw_tp")
int learn_namespace(void *ctx)
{
	struct task_struct *task = bpf_get_current_task_btf();
	struct pid *pid = BPF_CORE_READ(task, thread_pid);

	own_level = BPF_CORE_READ(pid, level);
	pid = at_level(pid, own_level);
	own_namespace = BPF_CORE_READ(pid, numbers[0].ns);
	return 0;
}

/*
 * For the verifier: a global function cannot take a kernel pointer on Linux 6.1, so the struct pid
 * is passed as a number.
 */
__noinline __u32 number_in_own_namespace(__u64 address)
{
	struct pid *pid = (void *)address;

	if (BPF_CORE_READ(pid, level) < own_level)
		return 0;
	pid = at_level(pid, own_level);
	if (BPF_CORE_READ(pid, numbers[0].ns) != own_namespace)
		return 0;
	return BPF_CORE_READ(pid, numbers[0].nr);
}

/* Returns 0 for a task that the profiler's namespace cannot see. */
static __always_inline __u32 thread_id(struct task_struct *task)
{
	return own_level ? number_in_own_namespace((__u64)BPF_CORE_READ(task, thread_pid)) :
			   (__u32)task->pid;
}

static __always_inline __u32 process_id(struct task_struct *task)
{
	return own_level ? thread_id(task->group_leader) : (__u32)task->tgid;
}

static __always_inline __u64 *target_word(__u32 pid)
{
	return &globals.targets[pid % MAX_PIDS / 64];
}

static __always_inline bool is_target(__u32 pid)
{
	return settings.everything ? pid != 0 : *target_word(pid) >> pid % 64 & 1;
}

static __always_inline bool is_chosen(__u32 tid)
{
	return !settings.chosen_threads || bpf_map_lookup_elem(&threads, &tid);
}

static __always_inline bool is_target_thread(struct task_struct *task)
{
	return is_target(process_id(task)) && is_chosen(thread_id(task));
}

/*
 * Returns whether the idle task is doing work that deserves a sample. The sampling timer cannot
 * interrupt a device's handler, so a handler counts only for other events. On arm64 the timer runs
 * inside a handler of its own, which must not count as work.
 */
static __always_inline bool is_idle_work(const struct scratch *scratch)
{
	return scratch->idle.in_softirq ||
	       (settings.weighing != WEIGH_SAMPLES && scratch->idle.handler_since);
}

/* Returns whether to sample @task, which must be the current task, and if so sets its IDs. */
static __always_inline bool is_sampled(const struct scratch *scratch, struct task_struct *task,
				       __u32 *pid, __u32 *tid)
{
	*pid = process_id(task);
	*tid = 0;
	if (!is_target(*pid))
		return settings.idle_work && is_idle_work(scratch);
	*tid = thread_id(task);
	return is_chosen(*tid);
}

static __always_inline void set_target(__u32 pid, bool member)
{
	__u64 bit = 1ULL << pid % 64;

	if (member)
		__sync_fetch_and_or(target_word(pid), bit);
	else
		__sync_fetch_and_and(target_word(pid), ~bit);
}

static __always_inline bool is_in_target_cgroup(struct task_struct *task)
{
	struct cgroup *cgroup = BPF_CORE_READ(task, cgroups, dfl_cgrp);

	for (int i = 0; cgroup && i < MAX_CGROUP_DEPTH; i++) {
		if (BPF_CORE_READ(cgroup, kn, id) == settings.cgroup)
			return true;
		cgroup = BPF_CORE_READ(cgroup, self.parent, cgroup);
	}
	return false;
}

static __always_inline void follow_cgroup(struct task_struct *task, __u32 pid, bool was_member)
{
	struct process_note note = { { RECORD_MOVED, 0, bpf_ktime_get_ns() }, pid, 0 };
	bool member = is_in_target_cgroup(task);

	set_target(pid, member);
	if (member != was_member)
		bpf_ringbuf_output(current_ring(), &note, sizeof(note), BPF_RB_NO_WAKEUP);
}

static __always_inline void inherit_runtimes(__u32 child, __u32 parent)
{
	struct process_runtimes *inherited = bpf_map_lookup_elem(&runtimes, &parent);

	if (inherited)
		bpf_map_update_elem(&runtimes, &child, inherited, BPF_ANY);
	else
		bpf_map_delete_elem(&runtimes, &child);
}

/*
 * A new process gets its parent's membership. That also clears the bit of an earlier process with
 * the same ID, so nothing has to happen at exit.
 */
static __always_inline void follow_fork(struct task_struct *child)
{
	__u32 pid = child->pid == child->tgid ? thread_id(child) : 0;
	__u32 parent;

	if (!pid)
		return;
	parent = process_id(bpf_get_current_task_btf());
	if (settings.cgroup)
		follow_cgroup(child, pid, is_target(parent));
	else if (!settings.everything)
		set_target(pid, settings.follow_children && is_target(parent));
	if (settings.user_stacks && is_target(pid))
		inherit_runtimes(pid, parent);
}
