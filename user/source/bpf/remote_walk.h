/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Takes the sample of a thread that a sweep has listed. BPF can read only the current task's
 * memory, so this does its work in user space: it copies the stack for the cold path, and runs the
 * same runtime walkers. Those keep their state in globals, so only one thread may call it.
 */
#pragma once

#include "bpf/abi/waits.h"
#include "process/memory.h"
#include "source/batch.h"
#include "source/bpf/program.h"

struct remote_walk {
	struct program *program;
	struct memory memory; /* of the current thread */
	struct batch output;  /* the records that BPF would have sent */
	struct scratch *scratch;
	u32 last_pid; /* the process whose command line has been sent */
};

void remote_walk_deinit(struct remote_walk *walk);

void remote_walk_thread(struct remote_walk *walk, const struct swept_thread *swept);
