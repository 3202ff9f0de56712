/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Helpers for all stack walkers. The interpreters' walkers are also compiled into user space, where
 * user/source/bpf/remote_walk.c stands in for the maps and for the few BPF helpers that they call.
 */
#pragma once

#ifdef __bpf__
#include "bpf/maps.h"
#endif

/* For the verifier: keeps the compiler from checking one copy of a value and using another. */
#define opaque(variable) asm volatile("" : "+r"(variable))

/*
 * For the verifier: makes the compiler address a distant member of struct scratch from the member's
 * own start. Offsets then fit in one instruction, which leaves fewer instructions to verify.
 */
#define within_reach(pointer)                  \
	({                                     \
		__auto_type near_ = (pointer); \
		asm("" : "+r"(near_));         \
		near_;                         \
	})

#define hash_bits(value, bits) ((value)*0x9e3779b97f4a7c15ULL >> (64 - (bits)))

/* Returns room for @words more words at the end of the sample, or NULL if the sample is full. */
static __always_inline void *sample_room(struct scratch *scratch, __u32 words)
{
	__u64 used = scratch->nr_words;

	opaque(used);
	return used > settings.sample_words - words ? NULL : &scratch->sample.words[used];
}
