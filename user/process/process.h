/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * What each process had mapped at a given time.
 *
 * Events and samples are replayed together in the order in which they happened, so the table always
 * shows the moment of the current sample, however long ago that was. A process whose history is not
 * known, because it is older than the run or because events were lost, is read from /proc.
 */
#pragma once

#include "process/moved_text.h"

enum process_event_type {
	PROCESS_FORK,
	PROCESS_EXEC,
	PROCESS_MMAP,
	PROCESS_PERF_MAP, /* the process has mapped memory for generated code */
	PROCESS_ROOT,	  /* it has mapped a runtime, under another root than ours */
	PROCESS_EXIT,	  /* of the main thread */
	PROCESS_GAP,	  /* events of any process may be missing, from now on */
};

struct process_event {
	u64 time;
	enum process_event_type type;
	u32 pid;
	union {
		u32 parent;
		struct mapping mapping;	   /* the event owns the reference to its file */
		struct perf_map *perf_map; /* owned by the event */
		int root_fd;		   /* owned by the event */
		u64 gap_end;
	};
};

typedef VEC(struct process_event) event_list;

struct process {
	u32 pid;
	mapping_list mappings;
	displaced_list displaced;
	struct perf_map *perf_map; /* may be NULL */
	int root_fd;		   /* where its runtimes' source files are; -1 for our own root */
	bool known;		   /* @mappings is complete and up to date */
	u64 read_time;		   /* when it was read from /proc; earlier events are ignored */
	u64 tried_time;		   /* when a read from /proc last failed */
	u64 initial_sp;		   /* at @read_time; tells which program was read */
	u64 program_start;	   /* when its program started, at the latest; CLOCK_REALTIME */
	u64 exit_time;		   /* of its main thread, or 0 */

	struct attachments attachments;
};

struct process_table {
	struct u64map by_pid;
	struct file_table files;
	u64 gap_end;
};

/* @debug_dirs is as for binary_open(). */
void process_table_init(struct process_table *table, const char *const *debug_dirs);
void process_table_deinit(struct process_table *table);

void process_table_apply(struct process_table *table, const struct process_event *event);

/* Releases what an event owns, if it is not going to be applied. */
void process_event_deinit(const struct process_event *event);

/* The entry for @pid. If there is none, this adds one of which nothing is known. */
struct process *process_table_get(struct process_table *table, u32 pid);

/* Says that some of the process's events before @time were lost, so it must be read again. */
void process_doubt(struct process *process, u64 time);

/* Reads a process from /proc as it is now. */
struct process *process_table_read(struct process_table *table, u32 pid);

/*
 * The process @pid as it was at @time, which is that of the last event or later. @initial_sp
 * identifies the program that it was running. NULL if its mappings at that time are not known.
 */
struct process *process_at(struct process_table *table, u32 pid, u64 time, u64 initial_sp);

/* Forgets the processes that ended before @time. */
void process_table_prune(struct process_table *table, u64 time);

/* The root under which its source files are, as open_path_in() takes it. */
int process_root(const struct process *process);
