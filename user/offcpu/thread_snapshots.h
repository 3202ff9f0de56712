/* SPDX-License-Identifier: BSD-2-Clause */
/* Makes a snapshot of the first stack of each thread that was there when the clocks started. */
#pragma once

#include "base/u64map.h"
#include "bpf/abi/waits.h"
#include "profile/snapshot.h"

/* A zeroed one is empty. */
struct thread_snapshots {
	snapshot all;
	struct u64map awaited; /* indexes plus one, by clock */
};

void thread_snapshots_deinit(struct thread_snapshots *thread_snapshots);

/* Takes a RECORD_THREAD too. */
void thread_snapshots_add_sample(struct thread_snapshots *thread_snapshots,
				 const struct sample *sample, u32 thread, u32 stack);
void thread_snapshots_add_note(struct thread_snapshots *thread_snapshots,
			       const struct clock_note *note, u64 stop_time);
