/* SPDX-License-Identifier: BSD-2-Clause */
/* User space's end of the ring buffer, which it can replace by a larger one while BPF writes. */
#pragma once

#include "source/bpf/program.h"

struct ring {
	struct program *program;
	int (*take)(void *context, void *record,
		    size_t size); /* ends a read with a negative errno */
	void *context;
	struct ring_buffer *buffer;
	int fd;	      /* changes as the ring grows */
	u64 nr_bytes; /* that the last read has taken */
};

/* The first three members must have been set. Returns false, with errno set, on failure. */
bool ring_init(struct ring *ring);
void ring_deinit(struct ring *ring);

/* Passes records to take(), and returns whether none was left. */
bool ring_read(struct ring *ring);

/*
 * If the last read found the ring more than half full, replaces it by a larger one and returns
 * true. What is left in the old ring is passed to take() first, whatever that returns.
 */
bool ring_grow_if_tight(struct ring *ring);
