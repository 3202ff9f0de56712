/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Finding an address's rule in the arena. arch/unwind.h has the layout of a table. */
#pragma once

#include "bpf/maps.h"

/* Enough halvings for the mappings of a process, and for the rows of a page. */
#define MAX_SEARCH_STEPS 32

/* @size is a power of two, and @offset a multiple of it. */
static __always_inline const void *arena_at(__u32 offset, __u32 size)
{
	__u32 index = offset / ARENA_SHARD_SIZE, zero = 0;
	void *shard = bpf_map_lookup_elem(&arena, &index);
	void *bytes = shard ? bpf_map_lookup_elem(shard, &zero) : NULL;

	return bytes ? bytes + (offset & (ARENA_SHARD_SIZE - size)) : NULL;
}

static __always_inline __u32 arena_word(__u32 array, __u32 index)
{
	const __u32 *word = arena_at(array + index * sizeof(*word), sizeof(*word));

	return word ? *word : 0;
}

static __always_inline const struct code_mapping *code_mapping(struct unwinder *u, __u32 index)
{
	return arena_at(u->code.mappings + index * sizeof(struct code_mapping),
			sizeof(struct code_mapping));
}

static __always_inline long narrow_search(struct unwinder *u, __u32 middle, bool wanted_is_above)
{
	if (wanted_is_above)
		u->low = middle + 1;
	else
		u->high = middle;
	return u->low >= u->high;
}

static long search_mappings(__u32 step, struct unwinder **context)
{
	struct unwinder *u = *context;
	__u32 middle = (u->low + u->high) / 2;
	const struct code_mapping *mapping = code_mapping(u, middle);

	return narrow_search(u, middle, mapping && mapping->start <= u->wanted);
}

/* Here the bounds count words from the start of the arena. */
static long search_rows(__u32 step, struct unwinder **context)
{
	struct unwinder *u = *context;
	__u32 middle = (u->low + u->high) / 2;

	return narrow_search(u, middle, unwind_row_address(arena_word(0, middle)) <= u->wanted);
}

/* The last index in [low, high) whose key is at most @wanted, or low - 1. */
static __always_inline __u32 search(struct unwinder *u, void *step, __u32 low, __u32 high,
				    __u64 wanted)
{
	u->low = low;
	u->high = high;
	u->wanted = wanted;
	if (low < high)
		bpf_loop(MAX_SEARCH_STEPS, step, &u, 0);
	return u->low - 1;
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
	__u32 index, page, rows, rule;
	__u64 offset;

	if (!u)
		return false;
	u->found.kind = UNWIND_NONE;

	index = search(u, search_mappings, 0, u->code.nr_mappings, address);
	mapping = index < u->code.nr_mappings ? code_mapping(u, index) : NULL;
	if (!mapping || address - mapping->start >= mapping->size || mapping->table == TABLE_NONE)
		return true;
	if (mapping->table == TABLE_PENDING)
		return false;

	offset = address - mapping->table_base;
	if (offset >> UNWIND_PAGE_SHIFT >= mapping->nr_pages)
		return true;
	page = offset >> UNWIND_PAGE_SHIFT;
	rows = mapping->table / sizeof(__u32) + mapping->nr_pages + 1;
	index = search(u, search_rows, rows + arena_word(mapping->table, page),
		       rows + arena_word(mapping->table, page + 1), (__u16)offset);

	rule = rows + mapping->nr_rows + unwind_row_rule(arena_word(0, index)) * UNWIND_RULE_WORDS;
#pragma unroll
	for (__u32 i = 0; i < UNWIND_RULE_WORDS; i++)
		((__u32 *)&u->found)[i] = arena_word(0, rule + i);
	return true;
}
