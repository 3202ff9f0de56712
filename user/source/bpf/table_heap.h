/* SPDX-License-Identifier: BSD-2-Clause */
/* Allocation in the memory that BPF reads tables from. It grows by a shard at a time. */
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

/* A descriptor, or -1 with errno set. */
int table_heap_new_shard(void);

/* The descriptors stay the caller's. */
void table_heap_init(struct table_heap *table_heap, int shards_fd, int first_shard_fd);
void table_heap_deinit(struct table_heap *table_heap);

/* An offset into @memory, which is never 0; or 0 if there is no room. */
u32 table_heap_alloc(struct table_heap *table_heap, size_t size);

/* Takes 0 too. The memory is not reused while a walk that began before might be reading it. */
void table_heap_free(struct table_heap *table_heap, u32 offset);
