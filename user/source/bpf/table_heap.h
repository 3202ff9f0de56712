/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The allocator for the table heap: the memory, shared with BPF, that holds unwind tables and lists
 * of mappings. It grows by a shard at a time.
 */
#pragma once

#include "base/u64map.h"
#include "base/vec.h"

struct table_heap_range {
	u32 offset;
	u32 size;
};

struct table_heap_retired {
	struct table_heap_range range;
	u64 time;
};

struct table_heap {
	int shards_fd;
	int first_shard_fd;
	char *memory;
	u32 nr_shards;
	VEC(struct table_heap_range) free; /* sorted, and never adjacent */
	VEC(struct table_heap_retired) retired;
	struct u64map sizes; /* of the allocations, by offset */
};

/* Creates the BPF map for one shard. Returns its descriptor, or -1 with errno set. */
int table_heap_new_shard(void);

/* The descriptors stay the caller's. */
void table_heap_init(struct table_heap *heap, int shards_fd, int first_shard_fd);
void table_heap_deinit(struct table_heap *heap);

/* Adds a shard ahead of need. That waits for an RCU grace period, which takes milliseconds. */
bool table_heap_grow(struct table_heap *heap);

/* Returns an offset into @memory, or 0 if there is no room. */
u32 table_heap_alloc(struct table_heap *heap, size_t size);

/* Accepts 0. The memory is not reused while a walk that began earlier might still read it. */
void table_heap_free(struct table_heap *heap, u32 offset);
