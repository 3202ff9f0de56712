// SPDX-License-Identifier: BSD-2-Clause
#include "source/bpf/learned_rules.h"

#include <string.h>

#define CACHE_SIZE (sizeof(struct learned_set) << LEARNED_SET_BITS)

static bool allocate(struct learned_rules *cache, struct table_heap *heap)
{
	u32 offset = table_heap_alloc(heap, CACHE_SIZE + sizeof(struct learned_set));

	if (!offset)
		return false;
	cache->offset = round_up(offset, sizeof(struct learned_set));
	memset(heap->memory + cache->offset, 0, CACHE_SIZE);
	return true;
}

/* No entry is ever freed, so the free ways come last. */
static struct learned_rule *way_for(struct learned_rules *cache, struct learned_set *set, u64 tag)
{
	for (size_t i = 0; i < LEARNED_WAYS; i++)
		if (set->ways[i].tag == tag || !set->ways[i].tag)
			return &set->ways[i];
	return &set->ways[cache->nr_evictions++ % LEARNED_WAYS];
}

void learned_rules_add(struct learned_rules *cache, struct table_heap *heap, u32 *published,
		       const struct learned_rule *rule)
{
	struct learned_rule *way;

	if (!cache->offset) {
		if (!allocate(cache, heap))
			return;
		__atomic_store_n(published, cache->offset, __ATOMIC_RELEASE);
	}
	way = way_for(cache, (void *)(heap->memory + cache->offset + learned_set_offset(rule->tag)),
		      rule->tag);
	if (!memcmp(way, rule, sizeof(*rule)))
		return;
	__atomic_store_n(&way->tag, 0, __ATOMIC_SEQ_CST);
	way->code = rule->code;
	way->rule = rule->rule;
	__atomic_store_n(&way->tag, rule->tag, __ATOMIC_RELEASE);
}
