/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * The cache of unwind rules that user space has worked out for generated code. It lies in the table
 * heap, and all processes share it. Only user space writes it, and takes no lock. A reader may
 * therefore see half of an update, which does no harm: user space checks every step by such a rule.
 */
#pragma once

#include "bpf/abi/sample.h"

#define LEARNED_SET_BITS 12
#define LEARNED_WAYS 4

/* The kind of a rule that says: the frame pointer is right here, or nothing better is known. */
#define LEARNED_GUESS UNWIND_NONE

/* The kind of a rule that asks for the cold path, so that user space can look at the stack. */
#define LEARNED_ASK UNWIND_UNSUPPORTED

struct learned_rule {
	__u64 tag;  /* 0 if the entry is free */
	__u32 code; /* a hash of the eight bytes at the address, since addresses are reused */
	struct unwind_rule rule;
};

/* Its size is a power of two, and it is aligned to that, so it never straddles two shards. */
struct learned_set {
	struct learned_rule ways[LEARNED_WAYS];
};

/* The tag for a frame that goes on at @pc. */
static inline __u64 learned_tag(const struct image_id *image, __u64 pc, __u64 is_interrupted)
{
	return (image->start_time + image->exec_count) * 0xd6e8feb86659fd93ULL + 2 * pc +
	       is_interrupted;
}

/*
 * If the entry with this tag is LEARNED_GUESS, the process's generated code keeps frame pointers.
 * An address that has no entry then needs no cold path.
 */
static inline __u64 learned_default_tag(const struct image_id *image)
{
	return learned_tag(image, 0, false);
}

/* The offset of the set for @tag, from the start of the cache. */
static inline __u32 learned_set_offset(__u64 tag)
{
	return (tag * 0x9e3779b97f4a7c15ULL >> (64 - LEARNED_SET_BITS)) *
	       sizeof(struct learned_set);
}

static inline __u32 learned_code_hash(__u64 code)
{
	return code * 0x9e3779b97f4a7c15ULL >> 32;
}
