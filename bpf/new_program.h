/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Wakes the ring reader at an exec whose mappings it must see at once. Under -a, it lets the others
 * wait, as user/source/urgency.h explains.
 */
#pragma once

#include "bpf/sample.h"

static struct vfsmount *own_root_mount;
static struct dentry *own_root_folder;

/* Run once by the profiler, in its own context. */
SEC("raw_tp")
int learn_root(void *ctx)
{
	struct task_struct *task = bpf_get_current_task_btf();

	own_root_mount = BPF_CORE_READ(task, fs, root.mnt);
	own_root_folder = BPF_CORE_READ(task, fs, root.dentry);
	return 0;
}

/* Under another root, a file can be opened only while a process that has it lives. */
static __always_inline bool has_own_root(struct task_struct *task)
{
	return task->fs->root.mnt == own_root_mount && task->fs->root.dentry == own_root_folder;
}

/* Returns whether the file is new. One that has just been built may be deleted once it has run. */
static __always_inline bool meet_executable(struct program_set *known, struct task_struct *task)
{
	struct inode *inode = task->mm->exe_file->f_inode;
	__u16 key = mix_in(mix_in(0, inode->i_ino), inode->i_generation) >> 48;

	if (program_set_has(known, key))
		return false;
	__sync_fetch_and_or(&known->words[key / 64], 1ULL << key % 64);
	return true;
}

SEC("raw_tp/sched_process_exec")
int on_new_program(void *ctx)
{
	struct task_struct *task = bpf_get_current_task_btf();
	struct wakeup_filter *filter = &globals.wakeup_filter;
	__u64 name[TASK_NAME_SIZE / sizeof(__u64)];
	void *nothing;

	if (!process_id(task))
		return 0;
	copy_name((char *)name, task);
	if (!meet_executable(&filter->known_files, task) && has_own_root(task) &&
	    program_set_has(&filter->plain_programs, program_key(name)))
		return 0;
	filter->watched_exec_time = bpf_ktime_get_ns();
	nothing = bpf_ringbuf_reserve(current_ring(), sizeof(__u64), 0);
	if (nothing)
		bpf_ringbuf_discard(nothing, BPF_RB_FORCE_WAKEUP);
	return 0;
}
