/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * What another process holds, as seen from outside: resident memory, BPF maps, perf buffers, and
 * its sampling programs.
 *
 * A mapped BPF map also shows as resident memory, and a ring buffer does so twice. Whether a perf
 * buffer does depends on the kernel. So both kinds are taken out of the resident figure, and
 * counted once at their full size.
 */
#pragma once

#include <sys/types.h>

#include "base/types.h"
#include "base/u64map.h"

/* Each size is the most bytes seen so far. */
struct footprint {
	u64 resident; /* without maps and buffers */
	u64 mapped;   /* the maps and buffers that showed as resident */
	u64 maps;
	u64 buffers;
	u64 high_water; /* the kernel's mark at the last update, which includes @mapped */
	/* By ID, a descriptor for each perf_event program, which keeps its statistics readable. */
	struct u64map samplers;
};

void footprint_update(struct footprint *footprint, pid_t pid);
u64 footprint_bytes(const struct footprint *footprint);
