// SPDX-License-Identifier: BSD-2-Clause
/* The reader of objects that may lie together, over made-up memory. */
#include "bpf/scratch.h"
#include "tests/unit/unit.h"

#define HEAP 0x100000
#define OBJECT_SIZE 32
#define NR_BLOCKS (2 << INTERP_BLOCK_BITS)

static u64 heap[NR_BLOCKS * INTERP_BLOCK_SIZE / sizeof(u64)];
static size_t nr_reads;

/* Stand-ins for what the walkers use in the BPF program. */
static struct settings settings;
static struct globals globals;
#define __noinline static __attribute__((unused))
#define bpf_ringbuf_output(ring, record, size, flags) 0

static long bpf_probe_read_user(void *buffer, u32 size, const void *address)
{
	uintptr_t offset = (uintptr_t)address - HEAP;

	nr_reads++;
	if (offset > sizeof(heap) - size)
		return -1;
	memcpy(buffer, (char *)heap + offset, size);
	return 0;
}

#include "bpf/runtime/blocks.h"

static struct interp_walker walker;

/* Changes the whole heap, and walks @count objects from @offset on. Returns the number of reads. */
static size_t walk(size_t offset, size_t count)
{
	for (size_t i = 0; i < ARRAY_SIZE(heap); i++)
		heap[i] = random_u64();
	nr_reads = 0;
	forget_blocks(&walker);
	for (; count--; offset += OBJECT_SIZE) {
		const void *object = read_clustered(&walker, HEAP + offset, OBJECT_SIZE);

		assert_non_null(object);
		assert_memory_equal(object, (char *)heap + offset, OBJECT_SIZE);
	}
	return nr_reads;
}

static void a_block_is_read_while_it_pays_and_anew_in_each_walk(void **state)
{
	assert_int_equal(walk(0, 10), 10);
	assert_int_equal(walk(0, 10), 1);
	assert_int_equal(walk(64, 2), 1);
	assert_int_equal(walk(64, 2), 2);
}

static void an_object_may_straddle_two_blocks(void **state)
{
	size_t first = INTERP_BLOCK_SIZE - 4 * OBJECT_SIZE + sizeof(u64);

	walk(first, 8);
	assert_int_equal(walk(first, 8), 3);
}

static void blocks_may_share_a_slot(void **state)
{
	size_t count = sizeof(heap) / OBJECT_SIZE;

	walk(0, count);
	assert_in_range(walk(0, count), count / 2, count * 3 / 4);
}

static void a_bad_address_is_never_read(void **state)
{
	for (int round = 0; round < 10; round++) {
		if (round % 5 == 0)
			forget_blocks(&walker);
		assert_null(read_clustered(&walker, 0, OBJECT_SIZE));
		assert_null(read_clustered(&walker, HEAP + 1, OBJECT_SIZE));
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_block_is_read_while_it_pays_and_anew_in_each_walk),
		cmocka_unit_test(an_object_may_straddle_two_blocks),
		cmocka_unit_test(blocks_may_share_a_slot),
		cmocka_unit_test(a_bad_address_is_never_read),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
