/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Decides when side-band records must be read at once, and when they can wait for the next batch.
 *
 * Under -a, a wakeup for each of them would be most of the profiler's cost, and most are of short
 * processes that are never sampled. An ordinary file can be opened later: by its path, or when the
 * first sample in it wakes the ring reader. But a mapping is urgent if it is a runtime, generated
 * code, a file that could not be opened, or a change to a process whose tables are in use.
 *
 * So mappings are watched for a moment after each exec, except that of a plain program: one that
 * has run before, and has never made an urgent mapping. An urgent mapping that comes at any other
 * time has all mappings watched for a minute.
 */
#pragma once

#include "base/types.h"
#include "bpf/abi/program_set.h"

struct urgency {
	/* The source shares these with the kernel, and sets them unless it always watches. */
	struct program_set *plain_programs;
	const u64 *watched_exec_time; /* of the last exec that was not a plain program's */

	struct program_set urgent_programs;
	struct recent_exec {
		u64 time;
		u32 pid;
		u16 program;
	} execs[256];	   /* by process ID, as a hash table */
	u64 urgent_time;   /* of the last urgent mapping */
	u64 surprise_time; /* of the last one that no exec had announced */
};

void urgency_note_exec(struct urgency *urgency, u32 pid, const char *name, u64 time);
void urgency_note_mapping(struct urgency *urgency, u32 pid, u64 time);

/* Whether @pid made an exec so shortly before @time that it may still be loading its libraries. */
bool urgency_is_starting(const struct urgency *urgency, u32 pid, u64 time);

/* Whether a mapping should wake the ring reader. */
bool urgency_is_watching(const struct urgency *urgency, u64 now);

/* Whether there was an urgent mapping lately. A build, say, starts the same programs again. */
bool urgency_is_high(const struct urgency *urgency, u64 now);
