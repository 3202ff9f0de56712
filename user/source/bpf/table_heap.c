// SPDX-License-Identifier: BSD-2-Clause
#include "source/bpf/table_heap.h"

#include <bpf/bpf.h>
#include <fcntl.h>
#include <sys/mman.h>

#include "base/clock.h"
#include "base/io.h"
#include "bpf/abi/sample.h"

#define HEAP_SIZE ((size_t)HEAP_MAX_SHARDS * HEAP_SHARD_SIZE)
#define GRANULE 64

/* A walk takes microseconds, but its virtual CPU can be made to wait. */
#define GRACE_PERIOD NSEC_PER_SEC

int table_heap_new_shard(void)
{
	LIBBPF_OPTS(bpf_map_create_opts, opts, .map_flags = BPF_F_MMAPABLE);

	return bpf_map_create(BPF_MAP_TYPE_ARRAY, "arena_shard", sizeof(u32), HEAP_SHARD_SIZE, 1,
			      &opts);
}

void table_heap_init(struct table_heap *table_heap, int shards_fd, int first_shard_fd)
{
	void *reserved = mmap(NULL, HEAP_SIZE, PROT_NONE,
			      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

	*table_heap = (struct table_heap){
		.shards_fd = shards_fd,
		.first_shard_fd = first_shard_fd,
		.memory = reserved == MAP_FAILED ? NULL : reserved,
	};
}

void table_heap_deinit(struct table_heap *table_heap)
{
	if (table_heap->memory)
		munmap(table_heap->memory, HEAP_SIZE);
	vec_deinit(&table_heap->free);
	vec_deinit(&table_heap->retired);
	u64map_deinit(&table_heap->sizes);
}

static void release(struct table_heap *table_heap, struct table_heap_range range)
{
	const struct table_heap_range *free = table_heap->free.items;
	size_t first = partition_point(table_heap->free.count, i, free[i].offset < range.offset);
	size_t last = first;

	if (last < table_heap->free.count && free[last].offset == range.offset + range.size)
		range.size += free[last++].size;
	if (first && free[first - 1].offset + free[first - 1].size == range.offset) {
		range.offset = free[--first].offset;
		range.size += free[first].size;
	}
	*vec_splice(&table_heap->free, first, last - first, 1) = range;
}

static void release_retired(struct table_heap *table_heap)
{
	u64 now = now_ns();
	size_t count = partition_point(table_heap->retired.count, i,
				       table_heap->retired.items[i].time + GRACE_PERIOD < now);

	for (size_t i = 0; i < count; i++)
		release(table_heap, table_heap->retired.items[i].range);
	vec_splice(&table_heap->retired, 0, count, 0);
}

/* Adding a shard waits for an RCU grace period, some milliseconds, which is why they are large. */
static bool grow(struct table_heap *table_heap)
{
	u32 start = table_heap->nr_shards * HEAP_SHARD_SIZE, skip = start ? 0 : GRANULE;
	int fd __close = -1;

	if (!table_heap->memory || table_heap->nr_shards == HEAP_MAX_SHARDS)
		return false;
	fd = start ? table_heap_new_shard() : fcntl(table_heap->first_shard_fd, F_DUPFD_CLOEXEC, 0);
	if (fd < 0 ||
	    mmap(table_heap->memory + start, HEAP_SHARD_SIZE, PROT_READ | PROT_WRITE,
		 MAP_SHARED | MAP_FIXED, fd, 0) == MAP_FAILED ||
	    bpf_map_update_elem(table_heap->shards_fd, &table_heap->nr_shards, &fd, BPF_ANY))
		return false;
	table_heap->nr_shards++;
	release(table_heap, (struct table_heap_range){ start + skip, HEAP_SHARD_SIZE - skip });
	return true;
}

static u32 take_first_fit(struct table_heap *table_heap, u32 size)
{
	vec_for_each(range, &table_heap->free) {
		u32 offset = range->offset;

		if (range->size < size)
			continue;
		range->offset += size;
		range->size -= size;
		if (!range->size)
			vec_splice(&table_heap->free, range - table_heap->free.items, 1, 0);
		u64map_insert(&table_heap->sizes, offset)->value = size;
		return offset;
	}
	return 0;
}

u32 table_heap_alloc(struct table_heap *table_heap, size_t size)
{
	u32 offset;

	if (size >= HEAP_SIZE)
		return 0;
	release_retired(table_heap);
	do
		offset = take_first_fit(table_heap, round_up(size ?: 1, GRANULE));
	while (!offset && grow(table_heap));
	return offset;
}

void table_heap_free(struct table_heap *table_heap, u32 offset)
{
	struct table_heap_range range = { offset, u64map_get(&table_heap->sizes, offset) };

	if (!range.size)
		return;
	u64map_remove(&table_heap->sizes, offset);
	vec_push(&table_heap->retired, (struct table_heap_retired){ range, now_ns() });
}
