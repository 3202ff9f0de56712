/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Decides when side-band records must be read at once, and when they can wait for the next batch.
 *
 * Under -a, a wakeup for each of them would be most of the profiler's cost, and most are of short
 * processes that are never sampled. An ordinary file can be opened later: by its path, or through
 * its process. But a mapping is urgent if it is a runtime, generated code, a file that could not be
 * opened, or a change to a process whose tables are in use.
 *
 * So mappings are watched for a moment after each exec, except that of a plain program: one whose
 * file has run before, that runs under our root, and whose name has never made an urgent mapping.
 * An urgent mapping that comes at any other time has all mappings watched for a minute.
 *
 * While they are not watched, a cold sample wakes the reader only if its process may have mapped
 * something urgent: it has interpreted frames, or no earlier one had the same name, amount of code
 * and cgroup.
 */
#pragma once

#include "base/types.h"
#include "bpf/abi/urgency.h"

struct urgency {
	struct wakeup_filter *filter; /* shared with the kernel; NULL unless records are deferred */
	struct program_set urgent_programs;
	struct recent_exec {
		u64 time;
		u32 pid;
		u16 program;
	} execs[256]; /* by process ID, as a hash table */
	/* The record of its exec may be in the ring of a CPU that is read later. */
	struct unexplained_mapping {
		u64 time;
		u32 pid;	/* 0 if there is none */
		bool is_urgent; /* even in a process that is starting */
	} unexplained;
	u64 urgent_time;   /* of the last urgent mapping */
	u64 surprise_time; /* of the last one that no exec had announced */
};

void urgency_note_exec(struct urgency *urgency, u32 pid, const char *name, u64 time);
void urgency_note_mapping(struct urgency *urgency, u32 pid, u64 time);

/* A mapping in a process whose tables are in use is urgent, unless the process is starting. */
void urgency_note_remap(struct urgency *urgency, u32 pid, u64 time);

/* Call this once the records of all CPUs have been noted. */
void urgency_settle(struct urgency *urgency);

/* Whether a mapping should wake the ring reader. */
bool urgency_is_watching(const struct urgency *urgency, u64 now);

/* Whether there was an urgent mapping lately. A build, say, starts the same programs again. */
bool urgency_is_high(const struct urgency *urgency, u64 now);
