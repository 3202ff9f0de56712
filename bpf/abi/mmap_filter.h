/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* What the filter in bpf/mmap_filter.h shares with user space. */
#pragma once

#include <linux/types.h>

#define QUIET_FILE_BITS 10
#define NR_MAPPER_SLOTS 4096

struct mmap_filter_state {
	/* A hash table of the files that user space holds open, and need not hear of at once. */
	struct quiet_file {
		__u64 key;
		__u64 until;
	} quiet_files[1 << QUIET_FILE_BITS];
	/* By the remainder of a process's ID: when one of those processes last mapped a file. */
	__u64 mapping_times[NR_MAPPER_SLOTS];
};

/* @device is in the kernel's encoding, with the major number above 20 bits of the minor. */
static inline __u64 quiet_file_key(__u32 device, __u64 inode)
{
	return (inode ^ (__u64)device << 32) * 0x9e3779b97f4a7c15ULL;
}

static inline struct quiet_file *quiet_file_slot(struct mmap_filter_state *state, __u64 key)
{
	return &state->quiet_files[key >> (64 - QUIET_FILE_BITS)];
}
