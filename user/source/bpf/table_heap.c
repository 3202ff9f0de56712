// SPDX-License-Identifier: BSD-2-Clause
#include "source/bpf/table_heap.h"

#include <bpf/bpf.h>
#include <fcntl.h>
#include <sys/mman.h>

#include "base/clock.h"
#include "base/io.h"
#include "bpf/abi/sample.h"

#define ARENA_SIZE ((size_t)ARENA_MAX_SHARDS * ARENA_SHARD_SIZE)
#define GRANULE 64

/* A walk takes microseconds, but its virtual CPU can be made to wait. */
#define GRACE_PERIOD NSEC_PER_SEC

int arena_new_shard(void)
{
	LIBBPF_OPTS(bpf_map_create_opts, opts, .map_flags = BPF_F_MMAPABLE);

	return bpf_map_create(BPF_MAP_TYPE_ARRAY, "arena_shard", sizeof(u32), ARENA_SHARD_SIZE, 1,
			      &opts);
}

void arena_init(struct arena *arena, int shards_fd, int first_shard_fd)
{
	void *reserved = mmap(NULL, ARENA_SIZE, PROT_NONE,
			      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

	*arena = (struct arena){
		.shards_fd = shards_fd,
		.first_shard_fd = first_shard_fd,
		.memory = reserved == MAP_FAILED ? NULL : reserved,
	};
}

void arena_deinit(struct arena *arena)
{
	if (arena->memory)
		munmap(arena->memory, ARENA_SIZE);
	vec_deinit(&arena->free);
	vec_deinit(&arena->retired);
	u64map_deinit(&arena->sizes);
}

static void release(struct arena *arena, struct arena_range range)
{
	const struct arena_range *free = arena->free.items;
	size_t first = partition_point(arena->free.count, i, free[i].offset < range.offset);
	size_t last = first;

	if (last < arena->free.count && free[last].offset == range.offset + range.size)
		range.size += free[last++].size;
	if (first && free[first - 1].offset + free[first - 1].size == range.offset) {
		range.offset = free[--first].offset;
		range.size += free[first].size;
	}
	*vec_splice(&arena->free, first, last - first, 1) = range;
}

static void release_retired(struct arena *arena)
{
	u64 now = now_ns();
	size_t count = partition_point(arena->retired.count, i,
				       arena->retired.items[i].time + GRACE_PERIOD < now);

	for (size_t i = 0; i < count; i++)
		release(arena, arena->retired.items[i].range);
	vec_splice(&arena->retired, 0, count, 0);
}

/* Adding a shard waits for an RCU grace period, some milliseconds, which is why they are large. */
static bool grow(struct arena *arena)
{
	u32 start = arena->nr_shards * ARENA_SHARD_SIZE, skip = start ? 0 : GRANULE;
	int fd __close = -1;

	if (!arena->memory || arena->nr_shards == ARENA_MAX_SHARDS)
		return false;
	fd = start ? arena_new_shard() : fcntl(arena->first_shard_fd, F_DUPFD_CLOEXEC, 0);
	if (fd < 0 ||
	    mmap(arena->memory + start, ARENA_SHARD_SIZE, PROT_READ | PROT_WRITE,
		 MAP_SHARED | MAP_FIXED, fd, 0) == MAP_FAILED ||
	    bpf_map_update_elem(arena->shards_fd, &arena->nr_shards, &fd, BPF_ANY))
		return false;
	arena->nr_shards++;
	release(arena, (struct arena_range){ start + skip, ARENA_SHARD_SIZE - skip });
	return true;
}

static u32 take_first_fit(struct arena *arena, u32 size)
{
	vec_for_each(range, &arena->free) {
		u32 offset = range->offset;

		if (range->size < size)
			continue;
		range->offset += size;
		range->size -= size;
		if (!range->size)
			vec_splice(&arena->free, range - arena->free.items, 1, 0);
		u64map_insert(&arena->sizes, offset)->value = size;
		return offset;
	}
	return 0;
}

u32 arena_alloc(struct arena *arena, size_t size)
{
	u32 offset;

	if (size >= ARENA_SIZE)
		return 0;
	release_retired(arena);
	do
		offset = take_first_fit(arena, round_up(size ?: 1, GRANULE));
	while (!offset && grow(arena));
	return offset;
}

void arena_free(struct arena *arena, u32 offset)
{
	struct arena_range range = { offset, u64map_get(&arena->sizes, offset) };

	if (!range.size)
		return;
	u64map_remove(&arena->sizes, offset);
	vec_push(&arena->retired, (struct arena_retired){ range, now_ns() });
}
