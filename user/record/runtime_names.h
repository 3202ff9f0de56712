/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Gives threads the names that their runtimes have for them.
 *
 * Only some samples carry that name: it cannot be read while a thread starts or ends, nor from a
 * sample without a stack. So a name holds until a sample tells of another, and a thread's first
 * name is also given to the rows that it has had before. A later name makes a new row, as a new
 * name in the kernel does.
 */
#pragma once

#include "base/u64map.h"
#include "bpf/abi/sample.h"
#include "record/code_table.h"

/* What a sample's ITEM_THREAD_NAME says. */
struct runtime_name {
	const char *text; /* empty if the thread has no name; NULL if the sample does not tell */
	u32 owner;	  /* tells apart the runtime's threads that one kernel thread has run */
};

/* The text is valid until the next note is added to @codes. */
struct runtime_name runtime_name_of(const struct sample *sample, const struct code_table *codes);

/* A zeroed table is empty. It refers to the strings and rows of one profile. */
struct runtime_names {
	struct u64map by_tid;
};

void runtime_names_deinit(struct runtime_names *names);

/*
 * Like profile_add_thread(), for the thread of @sample. @thread has the kernel's name, which moves
 * to kernel_name if the runtime's is known.
 */
u32 runtime_names_add_thread(struct runtime_names *names, struct profile *profile,
			     const struct sample *sample, struct thread thread,
			     struct runtime_name name);
