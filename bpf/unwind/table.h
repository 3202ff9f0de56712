/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Looks up an address's rule in the table heap. arch/unwind.h has the layout of a table. */
#pragma once

#include "bpf/walker.h"

/* Enough steps of a binary search for MAX_CODE_MAPPINGS. */
#define MAX_MAPPING_STEPS 17

/* Addresses that agree above this many bits are likely to be in one mapping. */
#define MAPPING_CACHE_SHIFT 20

/*
 * @size is a power of two, and @offset a multiple of it. For the verifier: the mask that gives the
 * offset within a shard also proves that all @size bytes are in bounds.
 */
static __always_inline const void *heap_at(__u32 offset, __u32 size)
{
	__u32 index = offset / HEAP_SHARD_SIZE, zero = 0;
	void *shard = bpf_map_lookup_elem(&table_heap, &index);
	void *bytes = shard ? bpf_map_lookup_elem(shard, &zero) : NULL;

	return bytes ? bytes + (offset & (HEAP_SHARD_SIZE - size)) : NULL;
}

static __always_inline __u32 heap_word(__u32 array, __u32 index)
{
	const __u32 *word = heap_at(array + index * sizeof(*word), sizeof(*word));

	return word ? *word : 0;
}

static __always_inline const struct code_mapping *code_mapping(struct unwinder *u, __u32 index)
{
	return heap_at(u->code.mappings + index * sizeof(struct code_mapping),
		       sizeof(struct code_mapping));
}

/*
 * One step of a binary search, which leaves search.low just past the last index for which @at_most
 * holds. Yields false once the search has ended.
 *
 * For the verifier: with the bounds in map memory, it sees one path out of each step, not two.
 */
#define bisect(u, index, at_most)                              \
	({                                                     \
		volatile struct search *bounds = &(u)->search; \
		__u32 low = bounds->low, high = bounds->high;  \
		__u32 index = (low + high) / 2;                \
		if (low < high) {                              \
			if (at_most)                           \
				bounds->low = index + 1;       \
			else                                   \
				bounds->high = index;          \
		}                                              \
		low < high;                                    \
	})

static __always_inline bool mapping_starts_by(struct unwinder *u, __u32 index, __u64 address)
{
	const struct code_mapping *mapping = code_mapping(u, index);

	return mapping && mapping->start <= address;
}

static long bisect_mappings(__u32 step, struct unwinder **context)
{
	struct unwinder *u = *context;

	return !bisect(u, i, mapping_starts_by(u, i, u->search.address));
}

static __always_inline bool mapping_covers(const struct code_mapping *mapping, __u64 address)
{
	return address - mapping->start < mapping->size;
}

static __always_inline const struct code_mapping *find_mapping(struct unwinder *u, __u64 address)
{
	struct cached_mapping *cached =
		&u->mappings[hash_bits(address >> MAPPING_CACHE_SHIFT, MAPPING_CACHE_BITS)];
	const struct code_mapping *mapping;

	if (cached->version == u->code.version && mapping_covers(&cached->mapping, address))
		return &cached->mapping;
	u->search = (struct search){ address, 0, u->code.nr_mappings };
	bpf_loop(MAX_MAPPING_STEPS, bisect_mappings, &u, 0);
	mapping = u->search.low ? code_mapping(u, u->search.low - 1) : NULL;
	if (!mapping || !mapping_covers(mapping, address))
		return NULL;
	cached->mapping = *mapping;
	cached->version = u->code.version;
	return &cached->mapping;
}

/*
 * Puts the rule in u->found, or returns false if the table is not loaded. Code that is in no listed
 * mapping has no file, and so no table.
 *
 * For the verifier: a global function is checked once, however many paths lead to it.
 */
__noinline int find_table_rule(struct unwinder *u, __u64 address)
{
	const struct code_mapping *mapping;
	__u32 row, page, rows, rule;
	__u64 offset;

	if (!u)
		return false;
	u->found.kind = UNWIND_NONE;

	mapping = find_mapping(u, address);
	if (!mapping) {
		u->found.kind = u->code.jits.count ? UNWIND_GENERATED : UNWIND_NONE;
		return !u->has_new_code;
	}
	if (mapping->table == TABLE_GENERATED && u->code.jits.count)
		u->found.kind = UNWIND_GENERATED;
	if (mapping->table == TABLE_NONE || mapping->table == TABLE_GENERATED)
		return true;
	if (mapping->table == TABLE_PENDING)
		return false;

	offset = address - mapping->table_base;
	if (offset >> UNWIND_PAGE_SHIFT >= mapping->nr_pages)
		return true;
	page = offset >> UNWIND_PAGE_SHIFT;
	rows = mapping->table / sizeof(__u32) + mapping->nr_pages + 1;
	u->search.low = rows + heap_word(mapping->table, page);
	u->search.high = rows + heap_word(mapping->table, page + 1);
	offset %= UNWIND_PAGE_SIZE;
#pragma nounroll
	for (int step = 0; step <= UNWIND_PAGE_SHIFT; step++)
		if (!bisect(u, i, unwind_row_address(heap_word(0, i)) <= offset))
			break;

	row = heap_word(0, u->search.low - 1);
	rule = rows + mapping->nr_rows + unwind_row_rule(row) * UNWIND_RULE_WORDS;
#pragma nounroll
	for (__u32 i = 0; i < UNWIND_RULE_WORDS; i++)
		((__u32 *)&u->found)[i] = heap_word(0, rule + i);
	return true;
}
