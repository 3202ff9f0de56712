/* SPDX-License-Identifier: BSD-2-Clause */
/* Builds a snapshot from the first stack of each thread that existed when the run started. */
#pragma once

#include "base/u64map.h"
#include "bpf/abi/waits.h"
#include "profile/snapshot.h"

/* A zeroed set is empty. */
struct thread_snapshots {
	snapshot all;
	/* By clock: the index, plus one, of a thread that has no stack yet. */
	struct u64map awaited;
};

void thread_snapshots_deinit(struct thread_snapshots *snapshots);

/* Also takes a RECORD_THREAD. */
void thread_snapshots_add_sample(struct thread_snapshots *snapshots, const struct sample *sample,
				 u32 thread, u32 stack);
void thread_snapshots_add_note(struct thread_snapshots *snapshots, const struct clock_note *note,
			       u64 stop_time);
