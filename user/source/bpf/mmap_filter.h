/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The user-space half of bpf/mmap_filter.h. While the filter is on, side-band records wait for the
 * next drain or cold sample, unless a process maps generated code, a runtime, or a file that is not
 * yet open.
 *
 * It needs a kernel that can attach to a function's exit. Without one, every record is a wakeup.
 */
#pragma once

#include "process/mapping.h"
#include "source/bpf/program.h"

/* Every function accepts a zeroed filter, which is off. */
struct mmap_filter {
	struct mmap_filter_state *state; /* NULL while it is off */
	struct ring_buffer *doorbell;
	int doorbell_fd;
};

/* Turns the filter on, if the kernel allows. */
void mmap_filter_init(struct mmap_filter *filter, struct program *program);
void mmap_filter_deinit(struct mmap_filter *filter);

/* Lets the doorbell ring again. Call this before reading the side-band records. */
void mmap_filter_rearm(struct mmap_filter *filter);

/* Call this for each mapping that is read, from one thread. */
void mmap_filter_note(struct mmap_filter *filter, const struct mapping *mapping);

/* Whether process @pid may have mapped a file after @time, even if the record is still unread. */
bool mmap_filter_has_seen(const struct mmap_filter *filter, u32 pid, u64 time);
