/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The thread that sweeps: it has BPF go through all threads, and reads the stacks of those that
 * have waited for a while without having been picked. A process can make a reader of its memory
 * wait for ever, so no other thread of ours does that, and this one can be left behind.
 */
#pragma once

#include "source/bpf/ring_reader.h"

struct sweeper;

/* Starts the clocks of the target's threads. */
struct sweeper *sweeper_new(struct program *program, struct ring_reader *ring_reader,
			    struct error *error);

/* Has it sweep once more. The batches that it makes must be taken until it has ended. */
void sweeper_finish(struct sweeper *sweeper);

/* Waits for a moment. One that is stuck counts as ended. */
bool sweeper_has_ended(struct sweeper *sweeper);

/* Stops the clocks. Takes NULL too. */
void sweeper_free(struct sweeper *sweeper);
