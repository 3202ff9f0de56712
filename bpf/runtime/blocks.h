/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Reads small objects that may or may not lie close together, as those that an allocator has handed
 * out in a row do. A block costs about as much to read as three objects. So objects are read
 * singly, unless the last walk that touched their block found at least three in it. The whole block
 * is then read, and serves for the rest of the walk. Its contents never outlive the walk.
 */
#pragma once

#include "bpf/runtime/interp.h"

#define OBJECTS_WORTH_A_BLOCK 3

/* Call this at the start of each walk. */
static __always_inline void forget_blocks(struct interp_walker *w)
{
	w->blocks.walk++;
}

/*
 * Returns the @size bytes at @address, in a buffer that field() can be used on, or NULL. They are
 * valid until the next call. An object that is not aligned cannot be read.
 */
static __always_inline const void *read_clustered(struct interp_walker *w, __u64 address,
						  __u64 size)
{
	struct interp_blocks *blocks = within_reach(&w->blocks);
	__u64 offset = address % INTERP_BLOCK_SIZE, start = address - offset;
	__u64 index = hash_bits(start / INTERP_BLOCK_SIZE, INTERP_BLOCK_BITS);
	struct interp_block *block = &blocks->slots[index];

	if (address % sizeof(__u64))
		return NULL;
	/* The first block to take a slot keeps it for the walk, or two would evict each other. */
	if (block->walk != blocks->walk) {
		block->is_read = block->start == start &&
				 block->nr_objects >= OBJECTS_WORTH_A_BLOCK &&
				 !bpf_probe_read_user(blocks->words[index], INTERP_BLOCK_SIZE,
						      (void *)start);
		block->start = start;
		block->walk = blocks->walk;
		block->nr_objects = 0;
	}
	block->nr_objects += block->start == start;
	if (block->start == start && block->is_read && offset + size <= INTERP_BLOCK_SIZE)
		return &blocks->words[index][offset / sizeof(__u64)];
	return read_object(blocks->single, address, size) ? blocks->single : NULL;
}
