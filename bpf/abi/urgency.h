/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* What decides whether BPF wakes the ring reader under -a. user/source/urgency.h has the rules. */
#pragma once

#include <linux/types.h>
#include <stdbool.h>

#define COLD_IMAGE_BITS 10

/* A bitmap over a hash of 16 bits. */
struct program_set {
	__u64 words[(1 << 16) / 64];
};

struct wakeup_filter {
	bool is_on; /* side-band records are deferred, and mappings are not being watched */
	__u64 watched_exec_time;	   /* of the last exec that was not a plain program's */
	struct program_set plain_programs; /* by program_key() */
	struct program_set known_files;	   /* the executables that have run, by their inodes */
	__u32 cold_images[1 << COLD_IMAGE_BITS]; /* digests of those that have woken the reader, as
						    a hash table */
};

static inline __u64 mix_in(__u64 hash, __u64 word)
{
	return (hash + word) * 0x9e3779b97f4a7c15ULL; /* 2^64 over the golden ratio */
}

/* @name is a task's name, padded with zeros. */
static inline __u16 program_key(const __u64 name[2])
{
	return mix_in(mix_in(0, name[0]), name[1]) >> 48;
}

static inline bool program_set_has(const struct program_set *set, __u16 key)
{
	return set->words[key / 64] >> key % 64 & 1;
}
