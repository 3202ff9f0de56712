/* SPDX-License-Identifier: BSD-2-Clause */
/* Allocation in the memory that BPF reads tables from. It grows by a shard at a time. */
#pragma once

#include "base/u64map.h"
#include "base/vec.h"

struct arena_range {
	u32 offset;
	u32 size;
};

struct arena_retired {
	struct arena_range range;
	u64 time;
};

struct arena {
	int shards_fd;
	int first_shard_fd;
	char *memory;
	u32 nr_shards;
	VEC(struct arena_range) free; /* sorted, and never adjacent */
	VEC(struct arena_retired) retired;
	struct u64map sizes; /* of the allocations, by offset */
};

/* A descriptor, or -1 with errno set. */
int arena_new_shard(void);

/* The descriptors stay the caller's. */
void arena_init(struct arena *arena, int shards_fd, int first_shard_fd);
void arena_deinit(struct arena *arena);

/* An offset into @memory, which is never 0; or 0 if there is no room. */
u32 arena_alloc(struct arena *arena, size_t size);

/* Takes 0 too. The memory is not reused while a walk that began before might be reading it. */
void arena_free(struct arena *arena, u32 offset);
