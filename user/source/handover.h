/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Decides when a batch goes to the main thread, in a run that defers side-band records. At such a
 * run's low rate, a replay mostly waits for the processor's caches to fill, so few large batches
 * cost half as much as many small ones. A sample that needs its process alive does not wait.
 */
#pragma once

#include "base/clock.h"
#include "bpf/abi/sample.h"
#include "source/batch.h"

#define MAX_HANDOVER_DELAY (400 * NSEC_PER_MSEC)

struct handover {
	u64 due_time;
	u64 cgroups[64]; /* those met before, as a hash table */
};

/* Call this for each record that is added to the batch. */
void handover_note(struct handover *handover, const struct record_header *record);

/* Returns whether @batch should go now. If so, it starts timing the next one. */
bool handover_is_due(struct handover *handover, const struct batch *batch, u64 now);
