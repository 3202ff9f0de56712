// SPDX-License-Identifier: BSD-2-Clause
#include "record/target.h"

#include <bpf/bpf.h>
#include <unistd.h>

static int add_task(struct target *target, u32 id, bool thread, struct error *error)
{
	u32 pid = procfs_process_of(id);
	struct task_stat stat;

	if (!pid || !procfs_stat(id, &stat))
		return error_set(error, ESRCH,
				 "%s %u: no such %s in this PID namespace; check the ID with ps",
				 thread ? "thread" : "process", id, thread ? "thread" : "process");
	if (!thread && pid != id)
		return error_set(error, ESRCH, "%u is a thread of process %u: use -t %u or -p %u",
				 id, pid, id, pid);
	if (process_is_dead(&stat))
		return error_set(error, ESRCH, "process %u has already exited", id);
	vec_push(&target->tasks, (struct target_task){ id, pid, stat.start_ticks });
	return 0;
}

int target_init(struct target *target, const struct record_options *options, struct error *error)
{
	bool threads = options->tids.count;

	*target = (struct target){ .options = options };
	vec_for_each(id, threads ? &options->tids : &options->pids) {
		int err = add_task(target, *id, threads, error);

		if (err)
			return err;
	}
	return 0;
}

void target_deinit(struct target *target)
{
	vec_deinit(&target->tasks);
}

/*
 * Marks the children of marked processes, and returns whether there were any. A child that is born
 * after its parent was marked is marked by BPF, so a pass that finds nothing new has missed
 * nothing.
 */
static bool mark_children(struct program *program)
{
	id_list pids = {};
	bool found = false;

	procfs_list_processes(&pids);
	vec_for_each(pid, &pids) {
		struct task_stat stat;

		if (*pid == (u32)getpid() || program_is_target(program, *pid) ||
		    !procfs_stat(*pid, &stat) || !program_is_target(program, stat.parent))
			continue;
		program_add_target(program, *pid);
		found = true;
	}
	vec_deinit(&pids);
	return found;
}

static void read_marked(const struct program *program, struct process_table *processes)
{
	id_list pids = {};

	procfs_list_processes(&pids);
	vec_for_each(pid, &pids)
		if (program_is_target(program, *pid))
			process_table_read(processes, *pid);
	vec_deinit(&pids);
}

int target_enrol(struct target *target, struct program *program, struct process_table *processes,
		 struct error *error)
{
	if (!target->tasks.count)
		return 0;
	vec_for_each(tid, &target->options->tids)
		if (bpf_map_update_elem(program->threads_fd, tid, &(u8){ 1 }, BPF_ANY))
			return error_from_errno(error, "cannot select thread %u", *tid);
	vec_for_each(task, &target->tasks)
		program_add_target(program, task->pid);
	while (target->options->follow_children && mark_children(program))
		;
	read_marked(program, processes);
	return 0;
}

static bool task_lives(const struct target_task *task, bool thread)
{
	struct task_stat stat;

	if (!procfs_stat(task->id, &stat) || stat.start_ticks != task->start_ticks)
		return false;
	return thread ? stat.state != 'Z' : !process_is_dead(&stat);
}

static bool marked_process_lives(const struct program *program)
{
	id_list pids = {};
	bool lives = false;

	procfs_list_processes(&pids);
	for (size_t i = 0; i < pids.count && !lives; i++) {
		struct task_stat stat;

		lives = program_is_target(program, pids.items[i]) &&
			procfs_stat(pids.items[i], &stat) && !process_is_dead(&stat);
	}
	vec_deinit(&pids);
	return lives;
}

bool target_has_ended(const struct target *target, const struct program *program)
{
	const struct record_options *options = target->options;

	if (!target->tasks.count)
		return false;
	vec_for_each(task, &target->tasks)
		if (task_lives(task, options->tids.count))
			return false;
	/* Twice, since a daemon may fork and exit between being listed and being looked at. */
	for (int pass = 0; pass < 2 && options->follow_children; pass++)
		if (marked_process_lives(program))
			return false;
	return true;
}
