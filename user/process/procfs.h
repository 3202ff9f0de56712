/* SPDX-License-Identifier: BSD-2-Clause */
/* Reads what /proc says of a task. Any of it may be out of date by the time it is used. */
#pragma once

#include "base/vec.h"

struct task_stat {
	char state; /* 'R', 'S', 'Z' and so on */
	u32 parent;
	u32 nr_threads;
	u64 start_ticks; /* with the ID, tells a task from any other since boot */
	u64 code_start;	 /* the bounds of its program's text */
	u64 code_end;
	u64 initial_sp;
};

struct task_status {
	u32 pid;       /* of the task's process */
	u32 inner_pid; /* the process ID in its own PID namespace */
	u32 uid;       /* the file system UID */
};

/* A mapping, as the kernel describes it here or in a side-band record. */
struct mapping_report {
	u32 tid; /* a thread through which the mapping can be reached */
	u64 time;
	u64 start;
	u64 end;
	u64 offset;
	u64 device;
	u64 inode;
	u64 generation; /* of the inode; 0 if not known */
	const char *path;
};

typedef VEC(u32) id_list;

/* False if /proc is not mounted, or belongs to another PID namespace. */
bool procfs_is_ours(void);

bool procfs_parse_stat(const char *text, struct task_stat *stat);
bool procfs_stat(u32 id, struct task_stat *stat);

/* When the task started, in nanoseconds of CLOCK_REALTIME. */
u64 task_start_time(const struct task_stat *stat);

/* Start times and files' times are coarse, and may be off by this much. */
#define FILE_TIME_SLACK (20 * NSEC_PER_MSEC)

/*
 * The start time of the oldest ancestor that ran the same program as @pid, which may be @pid
 * itself; or 0. A forked worker has its parent's code, so that is when its source files were read.
 */
u64 program_start_time(u32 pid);

bool procfs_status(u32 id, struct task_status *status);

/* A process whose main thread has exited lives on in the others. */
static inline bool process_is_dead(const struct task_stat *stat)
{
	return (stat->state == 'Z' || stat->state == 'X') && stat->nr_threads <= 1;
}

/* Both append to @ids. */
void procfs_list_processes(id_list *ids);
void procfs_list_threads(u32 pid, id_list *ids);

/* Also true of shared anonymous memory, which has an inode and a path like /dev/zero. */
bool mapping_is_anonymous(const struct mapping_report *report);

/*
 * Shell patterns for @flags, which match a line of /proc/PID/maps from the space before its "rwxp".
 * The dynamic linker leaves the gaps between a file's segments mapped, but not readable.
 */
#define EXECUTABLE_MAPPINGS " ??x*"
#define PRIVATE_READABLE_MAPPINGS " r??p*"

/* False unless @line describes a mapping with such @flags. The report's path points into @line. */
bool procfs_parse_mapping(char *line, const char *flags, struct mapping_report *report);

/* Calls @visit for each mapping with such @flags, and returns how many there were. */
size_t procfs_for_each_mapping(u32 tid, const char *flags,
			       void (*visit)(const struct mapping_report *, void *), void *context);
