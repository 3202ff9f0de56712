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

/* How long freed memory is kept. A walk takes microseconds, but a virtual CPU can be held up. */
#define GRACE_PERIOD NSEC_PER_SEC

int table_heap_new_shard(void)
{
	LIBBPF_OPTS(bpf_map_create_opts, opts, .map_flags = BPF_F_MMAPABLE);

	return bpf_map_create(BPF_MAP_TYPE_ARRAY, "heap_shard", sizeof(u32), HEAP_SHARD_SIZE, 1,
			      &opts);
}

void table_heap_init(struct table_heap *heap, int shards_fd, int first_shard_fd)
{
	void *reserved = mmap(NULL, HEAP_SIZE, PROT_NONE,
			      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

	*heap = (struct table_heap){
		.shards_fd = shards_fd,
		.first_shard_fd = first_shard_fd,
		.memory = reserved == MAP_FAILED ? NULL : reserved,
	};
}

void table_heap_deinit(struct table_heap *heap)
{
	if (heap->memory)
		munmap(heap->memory, HEAP_SIZE);
	vec_deinit(&heap->free);
	vec_deinit(&heap->retired);
	u64map_deinit(&heap->sizes);
}

static void release(struct table_heap *heap, struct table_heap_range range)
{
	const struct table_heap_range *free = heap->free.items;
	size_t first = partition_point(heap->free.count, i, free[i].offset < range.offset);
	size_t last = first;

	if (last < heap->free.count && free[last].offset == range.offset + range.size)
		range.size += free[last++].size;
	if (first && free[first - 1].offset + free[first - 1].size == range.offset) {
		range.offset = free[--first].offset;
		range.size += free[first].size;
	}
	*vec_splice(&heap->free, first, last - first, 1) = range;
}

static void release_retired(struct table_heap *heap)
{
	u64 now = now_ns();
	size_t count = partition_point(heap->retired.count, i,
				       heap->retired.items[i].time + GRACE_PERIOD < now);

	for (size_t i = 0; i < count; i++)
		release(heap, heap->retired.items[i].range);
	vec_splice(&heap->retired, 0, count, 0);
}

bool table_heap_grow(struct table_heap *heap)
{
	u32 start = heap->nr_shards * HEAP_SHARD_SIZE, skip = start ? 0 : GRANULE;
	int fd __close = -1;

	if (!heap->memory || heap->nr_shards == HEAP_MAX_SHARDS)
		return false;
	fd = start ? table_heap_new_shard() : fcntl(heap->first_shard_fd, F_DUPFD_CLOEXEC, 0);
	if (fd < 0 ||
	    mmap(heap->memory + start, HEAP_SHARD_SIZE, PROT_READ | PROT_WRITE,
		 MAP_SHARED | MAP_FIXED, fd, 0) == MAP_FAILED ||
	    bpf_map_update_elem(heap->shards_fd, &heap->nr_shards, &fd, BPF_ANY))
		return false;
	heap->nr_shards++;
	release(heap, (struct table_heap_range){ start + skip, HEAP_SHARD_SIZE - skip });
	return true;
}

static u32 take_first_fit(struct table_heap *heap, u32 size)
{
	vec_for_each(range, &heap->free) {
		u32 offset = range->offset;

		if (range->size < size)
			continue;
		range->offset += size;
		range->size -= size;
		if (!range->size)
			vec_splice(&heap->free, range - heap->free.items, 1, 0);
		u64map_insert(&heap->sizes, offset)->value = size;
		return offset;
	}
	return 0;
}

u32 table_heap_alloc(struct table_heap *heap, size_t size)
{
	u32 offset;

	if (size >= HEAP_SIZE)
		return 0;
	release_retired(heap);
	do
		offset = take_first_fit(heap, round_up(size ?: 1, GRANULE));
	while (!offset && table_heap_grow(heap));
	return offset;
}

void table_heap_free(struct table_heap *heap, u32 offset)
{
	struct table_heap_range range = { offset, u64map_get(&heap->sizes, offset) };

	if (!range.size)
		return;
	u64map_remove(&heap->sizes, offset);
	vec_push(&heap->retired, (struct table_heap_retired){ range, now_ns() });
}
