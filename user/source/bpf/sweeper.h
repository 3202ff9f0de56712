/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The thread that finds long waits. It has a BPF iterator go through all threads, and takes the
 * stacks of those that have waited for a while without having been sampled.
 */
#pragma once

#include "source/bpf/ring_reader.h"

struct sweeper;

/* Starts the clocks of the target's threads. */
struct sweeper *sweeper_new(struct program *program, struct ring_reader *ring_reader,
			    struct error *error);

/*
 * Asks for a last sweep, and waits a moment for it. Until this returns true, the caller must keep
 * taking batches. By then the clocks have been stopped, and @sweeper must not be used again.
 */
bool sweeper_stop(struct sweeper *sweeper);
