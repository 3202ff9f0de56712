// SPDX-License-Identifier: BSD-2-Clause
#include "process/process.h"

#include <fcntl.h>

#include "base/clock.h"
#include "base/io.h"
#include "process/find_file.h"
#include "symbolize/perf_map.h"

void process_table_init(struct process_table *table, const char *const *debug_dirs)
{
	*table = (struct process_table){};
	file_table_init(&table->files, debug_dirs);
}

static void process_deinit(struct process *process)
{
	attachments_deinit(&process->attachments);
	mappings_deinit(&process->mappings);
	displaced_deinit(&process->displaced);
	close_fd(&process->root_fd);
	if (process->perf_map)
		perf_map_close(process->perf_map);
}

void process_table_deinit(struct process_table *table)
{
	u64map_for_each(slot, &table->by_pid) {
		struct process *process = slot->pointer;

		process_deinit(process);
		free(process);
	}
	u64map_deinit(&table->by_pid);
	file_table_deinit(&table->files);
}

struct process *process_table_get(struct process_table *table, u32 pid)
{
	struct u64map_slot *slot = u64map_insert(&table->by_pid, pid);

	if (!slot->pointer)
		slot->pointer = xmemdup(&(struct process){ .pid = pid, .root_fd = -1 },
					sizeof(struct process));
	return slot->pointer;
}

static void reset(struct process *process)
{
	attachments_invalidate(&process->attachments);
	process_deinit(process);
	*process = (struct process){ .pid = process->pid, .root_fd = -1 };
}

static void apply_fork(struct process_table *table, struct process *child,
		       const struct process_event *event)
{
	struct process *parent = u64map_get_pointer(&table->by_pid, event->parent);

	reset(child);
	if (!parent || !parent->known || event->time < max(parent->read_time, table->gap_end))
		return;
	if (parent->root_fd >= 0)
		child->root_fd = fcntl(parent->root_fd, F_DUPFD_CLOEXEC, 0);
	child->program_start = parent->program_start;
	attachments_inherit(&child->attachments, &parent->attachments);
	mappings_copy(&child->mappings, &parent->mappings);
	displaced_copy(&child->displaced, &parent->displaced);
	child->known = true;
}

int process_root(const struct process *process)
{
	return process->root_fd < 0 ? AT_FDCWD : process->root_fd;
}

void process_doubt(struct process *process, u64 time)
{
	if (process->read_time >= time)
		return;
	attachments_invalidate(&process->attachments);
	process->known = false;
	process->exit_time = time; /* it may have exited; pruning will find out */
}

static void apply_gap(struct process_table *table, u64 end)
{
	table->gap_end = max(table->gap_end, end);
	u64map_for_each(slot, &table->by_pid)
		process_doubt(slot->pointer, end);
}

void process_event_deinit(const struct process_event *event)
{
	if (event->type == PROCESS_MMAP)
		file_put(event->mapping.file);
	if (event->type == PROCESS_PERF_MAP)
		perf_map_close(event->perf_map);
	if (event->type == PROCESS_ROOT)
		close(event->root_fd);
}

void process_table_apply(struct process_table *table, const struct process_event *event)
{
	struct process *process;

	if (event->type == PROCESS_GAP) {
		apply_gap(table, event->gap_end);
		return;
	}
	process = process_table_get(table, event->pid);
	if (event->type == PROCESS_EXIT) {
		process->exit_time = event->time;
	} else if (event->type == PROCESS_ROOT) {
		close_fd(&process->root_fd);
		process->root_fd = event->root_fd;
	} else if (event->type == PROCESS_PERF_MAP && !process->perf_map) {
		process->perf_map = event->perf_map;
	} else if (event->type == PROCESS_PERF_MAP || event->time < process->read_time) {
		process_event_deinit(event);
	} else if (event->type == PROCESS_FORK) {
		apply_fork(table, process, event);
	} else if (event->type == PROCESS_EXEC) {
		reset(process);
		process->program_start = clock_ns(CLOCK_REALTIME) - (now_ns() - event->time);
		process->known = event->time >= table->gap_end;
	} else {
		if (event->mapping.file)
			event->mapping.file->last_used = event->time;
		displaced_note(&process->displaced, &process->mappings, &event->mapping);
		if (mappings_add(&process->mappings, event->mapping))
			attachments_invalidate(&process->attachments);
	}
}

struct reading {
	struct file_table *files;
	struct process *process;
	mapping_list before;
};

static void add_reported(const struct mapping_report *report, void *context)
{
	struct reading *reading = context;
	struct mapping mapping = mapping_from_report(reading->files, report);

	if (mapping.file && mapping.file->is_runtime && reading->process->root_fd < 0)
		reading->process->root_fd = open_foreign_root(report->tid);
	/* The sooner a perf map is watched, the more of its lines have exact times. */
	if (mapping_may_be_generated(&mapping) && !reading->process->perf_map)
		reading->process->perf_map = open_perf_map(reading->process->pid);
	mapping_date_by(&mapping, &reading->before, reading->process->read_time);
	mappings_add(&reading->process->mappings, mapping);
}

static void add_moved_text(struct reading *reading, u32 tid, const struct task_stat *stat)
{
	struct process *process = reading->process;

	displaced_deinit(&process->displaced);
	displaced_find(&process->displaced, &process->mappings, reading->files, tid, stat);
	vec_for_each(text, &process->displaced)
		mapping_date_by(&text->original, &reading->before, process->read_time);
	displaced_settle(&process->displaced, &process->mappings, tid, process->read_time);
}

static bool read_through_thread(struct reading *reading, u32 tid)
{
	struct task_stat before, after;

	/* An exec between the two reads of stat would leave the mappings of two programs. */
	if (!procfs_stat(tid, &before) ||
	    !procfs_for_each_mapping(tid, EXECUTABLE_MAPPINGS, add_reported, reading) ||
	    !procfs_stat(tid, &after) || before.initial_sp != after.initial_sp) {
		mappings_deinit(&reading->process->mappings);
		return false;
	}
	reading->process->initial_sp = after.initial_sp;
	reading->process->program_start = program_start_time(reading->process->pid);
	add_moved_text(reading, tid, &after);
	return true;
}

/* A main thread that has exited shows no mappings, so they are read through another thread. */
static bool read_through_others(struct reading *reading)
{
	id_list threads = {};
	bool done = false;

	reading->process->exit_time = reading->process->read_time;
	procfs_list_threads(reading->process->pid, &threads);
	for (size_t i = 0; i < threads.count && !done; i++)
		done = read_through_thread(reading, threads.items[i]);
	vec_deinit(&threads);
	return done;
}

/* The events that are still to be played may tell what /proc could not. */
static void discard_reading(struct process *process)
{
	mappings_deinit(&process->mappings);
	process->known = false;
	process->tried_time = process->read_time;
	process->read_time = 0;
}

struct process *process_table_read(struct process_table *table, u32 pid)
{
	struct process *process = process_table_get(table, pid);
	struct reading reading = { &table->files, process, process->mappings };

	attachments_invalidate(&process->attachments);
	process->mappings = (mapping_list){};
	process->exit_time = 0;
	process->read_time = now_ns();
	process->known = read_through_thread(&reading, pid) || read_through_others(&reading);
	mappings_deinit(&reading.before);
	if (!process->known)
		discard_reading(process);
	return process;
}

struct process *process_at(struct process_table *table, u32 pid, u64 time, u64 initial_sp)
{
	struct process *process = process_table_get(table, pid);

	if (!process->known && time >= process->tried_time)
		process_table_read(table, pid);
	if (!process->known || (time < process->read_time && initial_sp != process->initial_sp))
		return NULL;
	if (displaced_settle(&process->displaced, &process->mappings, pid, time))
		attachments_invalidate(&process->attachments);
	return process;
}

void process_table_prune(struct process_table *table, u64 time)
{
	VEC(struct process *) ended = {};

	u64map_for_each(slot, &table->by_pid) {
		struct process *process = slot->pointer;
		struct task_stat stat;

		if (!process->exit_time || process->exit_time >= time)
			continue;
		if (getsid((pid_t)process->pid) < 0 || !procfs_stat(process->pid, &stat) ||
		    process_is_dead(&stat))
			vec_push(&ended, process);
		else if (stat.state != 'Z')
			process->exit_time = 0;
	}
	vec_for_each(process, &ended) {
		reset(*process);
		u64map_remove(&table->by_pid, (*process)->pid);
		free(*process);
	}
	vec_deinit(&ended);
}
