/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Takes the sample of a thread that a sweep has listed. BPF reads only the current task's memory,
 * so this does in user space what it would do: it copies the stack for the cold path, and runs the
 * very same walkers of interpreters. They keep their state in globals, so one thread alone may call
 * it.
 */
#pragma once

#include "base/vec.h"
#include "bpf/abi/waits.h"
#include "source/batch.h"

struct remote_walk {
	const struct settings *settings;
	const struct globals *globals;
	/* Reads all or nothing of the thread's memory. */
	bool (*read)(void *context, void *buffer, size_t size, u64 address);
	/* Whether the thread has touched the page. Reading one that it has not would map it. */
	bool (*has_page)(void *context, u64 address);
	/* As lock_queue_watch(). */
	u64 (*watch_lock)(void *context, const struct sample *sample,
			  const struct user_thread *thread);
	void *context;
	struct batch output; /* the records that BPF would have sent */
	struct scratch *scratch;
	u32 last_pid; /* whose command line has been sent */
};

void remote_walk_deinit(struct remote_walk *walk);

/* @runtimes may be NULL. */
void remote_walk_thread(struct remote_walk *walk, const struct swept_thread *swept,
			const struct process_runtimes *runtimes);
