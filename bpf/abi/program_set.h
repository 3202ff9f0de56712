/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* A set of programs, as a bitmap over a hash of their task names. */
#pragma once

#include <linux/types.h>
#include <stdbool.h>

struct program_set {
	__u64 words[(1 << 16) / 64];
};

/* @name is a task's name, padded with zeros. */
static inline __u16 program_key(const __u64 name[2])
{
	const __u64 golden_ratio = 0x9e3779b97f4a7c15ULL;

	return (name[0] * golden_ratio + name[1]) * golden_ratio >> 48;
}

static inline bool program_set_has(const struct program_set *set, __u16 key)
{
	return set->words[key / 64] >> key % 64 & 1;
}
