/* SPDX-License-Identifier: BSD-2-Clause */
/* Does for a swept thread what bpf/sched/lock_queue.h does for one that BPF samples. */
#pragma once

#include "bpf/abi/lock_queue.h"
#include "source/bpf/program.h"

/*
 * Has BPF report when the sleeping @thread joins its lock's queue. If it has already joined during
 * this wait, returns that time; otherwise 0.
 */
u64 lock_queue_watch(struct program *program, const struct sample *sample,
		     const struct user_thread *thread);
