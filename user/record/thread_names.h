/* SPDX-License-Identifier: BSD-2-Clause */
/* Whom a sample is of: the profile's thread for it, told apart by as much as was asked for. */
#pragma once

#include "bpf/abi/sample.h"
#include "process/process.h"
#include "profile/profile.h"
#include "source/options.h"

struct thread_names {
	const struct record_options *options;
	struct profile *profile;
	struct u64map cgroups; /* the strings of their paths, by ID */
	struct intern_table fibers;
	u32 fiber_marks[4096]; /* the last of each thread, by the remainder of its ID */
};

void thread_names_deinit(struct thread_names *names);

/* @process may be NULL. */
u32 name_thread(struct thread_names *names, const struct sample *sample,
		const struct process *process);

/* The string for a RECORD_COMMAND_LINE. */
u32 name_command_line(struct thread_names *names, const struct process_note *note);

/*
 * Sets the fiber of @named by an ITEM_FIBER. Fibers get numbers, so that no address is kept. One
 * that reuses another's gets its number.
 */
void name_fiber(struct thread_names *names, const struct sample *sample,
		const struct interp_item *fiber, struct timed_sample *named);
