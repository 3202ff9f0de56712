/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Finds a sample's thread and labels in the profile. Only the details that the outputs need are
 * kept.
 */
#pragma once

#include "bpf/abi/sample.h"
#include "process/process.h"
#include "profile/profile.h"
#include "record/runtime_names.h"
#include "source/options.h"

struct thread_names {
	const struct record_options *options;
	struct profile *profile;
	struct u64map cgroups; /* by cgroup ID: the string of its path */
	struct runtime_names runtime_names;
	struct intern_table fibers;
	u32 fiber_marks[4096]; /* each thread's last switch mark, by its TID modulo the size */
};

void thread_names_deinit(struct thread_names *names);

/* @process may be NULL. */
u32 name_thread(struct thread_names *names, const struct sample *sample,
		const struct process *process, struct runtime_name name);

/* Keeps the text of a RECORD_COMMAND_LINE with @process, for its later samples. */
void note_command_line(struct thread_names *names, struct process *process,
		       const struct process_note *note);

/* Copies the command line of @process from the profile @old, which is about to be freed. */
void move_command_line(struct thread_names *names, struct process *process,
		       const struct profile *old);

/*
 * Returns the labels of a sample whose ITEM_FIBER is @fiber, and sets @resumed. A fiber that reuses
 * the address of an earlier fiber also gets its number.
 */
u32 name_labels(struct thread_names *names, const struct sample *sample,
		const struct interp_item *fiber, bool *resumed);
