// SPDX-License-Identifier: BSD-2-Clause
#include "source/target.h"

#include <unistd.h>

static int add_task(struct target *target, u32 id, bool thread, struct error *error)
{
	struct task_status status;
	struct task_stat stat;

	if (!procfs_status(id, &status) || !procfs_stat(id, &stat))
		return error_set(error, ESRCH,
				 "%s %u: no such %s in this PID namespace; check the ID with ps",
				 thread ? "thread" : "process", id, thread ? "thread" : "process");
	if (!thread && status.pid != id)
		return error_set(error, ESRCH, "%u is a thread of process %u: use -t %u or -p %u",
				 id, status.pid, id, status.pid);
	if (process_is_dead(&stat))
		return error_set(error, ESRCH, "process %u has already exited", id);
	vec_push(&target->tasks, (struct target_task){ id, status.pid, stat.start_ticks });
	return 0;
}

int target_init(struct target *target, const struct record_options *options, struct error *error)
{
	bool threads = options->tids.count;

	*target = (struct target){ .options = options };
	if (options->cgroup)
		return cgroup_find(&target->cgroup, options->cgroup, error);
	if (options->container)
		return cgroup_find_container(&target->cgroup, options->container, error);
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
	cgroup_deinit(&target->cgroup);
}

/*
 * Marks the children of marked processes, and returns whether there were any. A child that is born
 * after its parent was marked is marked by the source, so a pass that finds nothing new has missed
 * nothing.
 */
static bool mark_children(struct source *source)
{
	id_list pids = {};
	bool found = false;

	procfs_list_processes(&pids);
	vec_for_each(pid, &pids) {
		struct task_stat stat;

		if (*pid == (u32)getpid() || source_is_target(source, *pid) ||
		    !procfs_stat(*pid, &stat) || !source_is_target(source, stat.parent))
			continue;
		source->ops->add_target(source, *pid);
		found = true;
	}
	vec_deinit(&pids);
	return found;
}

static void read_marked(const struct source *source, struct process_table *processes)
{
	id_list pids = {};

	procfs_list_processes(&pids);
	vec_for_each(pid, &pids)
		if (source_is_target(source, *pid))
			process_table_read(processes, *pid);
	vec_deinit(&pids);
}

static void mark_cgroup(const struct cgroup *cgroup, struct source *source)
{
	id_list pids = {};

	cgroup_list_processes(cgroup, &pids);
	vec_for_each(pid, &pids)
		source->ops->add_target(source, *pid);
	vec_deinit(&pids);
}

void target_enrol(struct target *target, struct source *source, struct process_table *processes)
{
	if (target->options->launched_pid)
		return;
	if (target->cgroup.id)
		mark_cgroup(&target->cgroup, source);
	target->was_populated =
		target->cgroup.id && cgroup_state(&target->cgroup) == CGROUP_POPULATED;
	vec_for_each(task, &target->tasks)
		source->ops->add_target(source, task->pid);
	while (target->tasks.count && target->options->follow_children && mark_children(source))
		;
	read_marked(source, processes);
}

static bool task_lives(const struct target_task *task, bool thread)
{
	struct task_stat stat;

	if (!procfs_stat(task->id, &stat) || stat.start_ticks != task->start_ticks)
		return false;
	return thread ? stat.state != 'Z' : !process_is_dead(&stat);
}

static bool marked_process_lives(const struct source *source)
{
	id_list pids = {};
	bool lives = false;

	procfs_list_processes(&pids);
	for (size_t i = 0; i < pids.count && !lives; i++) {
		struct task_stat stat;

		lives = source_is_target(source, pids.items[i]) &&
			procfs_stat(pids.items[i], &stat) && !process_is_dead(&stat);
	}
	vec_deinit(&pids);
	return lives;
}

/* A cgroup that empties may fill again, so a run that has a duration waits for that. */
static bool cgroup_has_ended(struct target *target)
{
	enum cgroup_state state = cgroup_state(&target->cgroup);

	target->was_populated |= state == CGROUP_POPULATED;
	return state == CGROUP_REMOVED ||
	       (state == CGROUP_EMPTY && target->was_populated && !target->options->duration);
}

bool target_has_ended(struct target *target, const struct source *source)
{
	const struct record_options *options = target->options;

	if (target->cgroup.id)
		return cgroup_has_ended(target);
	if (!target->tasks.count)
		return false;
	vec_for_each(task, &target->tasks)
		if (task_lives(task, options->tids.count))
			return false;
	/* Twice, since a daemon may fork and exit between being listed and being looked at. */
	for (int pass = 0; pass < 2 && options->follow_children; pass++)
		if (marked_process_lives(source))
			return false;
	return true;
}
