/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * What another process holds, as seen from outside: resident memory, BPF maps, perf buffers, and
 * its sampling program.
 *
 * A mapped BPF map also shows as resident memory, and a ring buffer does so twice. Whether a perf
 * buffer does depends on the kernel. So both kinds are taken out of the resident figure, and
 * counted once at their full size.
 */
#pragma once

#include <sys/types.h>

#include "base/types.h"

/* Each size is the most bytes seen so far. */
struct footprint {
	u64 resident; /* without maps and buffers */
	u64 mapped;   /* the maps and buffers that showed as resident */
	u64 maps;
	u64 buffers;
	int sampler_fd; /* the perf_event program on_sample, kept past the exit of the process, or
			   -1 */
};

void footprint_update(struct footprint *footprint, pid_t pid);

static inline u64 footprint_bytes(const struct footprint *footprint)
{
	return footprint->resident + footprint->maps + footprint->buffers;
}
