// SPDX-License-Identifier: BSD-2-Clause
#include "process/jit/index.h"

#include "base/log.h"

#define BUCKET_SHIFT 14
#define MAX_MEMORY (128 * MiB)
#define MAX_BUCKET_SIZE 4096 /* bounds the work of a lookup */

#define for_each_bucket_of(key, code) \
	for (u64 key = (code).start >> BUCKET_SHIFT; key <= ((code).end - 1) >> BUCKET_SHIFT; key++)

static void insert(struct jit_index *index, struct jit_entry *entry)
{
	vec_push(&index->entries, entry);
	index->memory += sizeof(*entry) + jit_object_memory(&entry->object);
	if (!entry->object.code.end)
		return;
	for_each_bucket_of(key, entry->object.code)
	{
		struct u64map_slot *slot = u64map_insert(&index->buckets, key);
		jit_entry_list *bucket = slot->pointer ?: xcalloc(1, sizeof(*bucket));

		slot->pointer = bucket;
		index->memory -= bucket->capacity * sizeof(entry);
		vec_push(bucket, entry);
		index->memory += bucket->capacity * sizeof(entry);
		index->is_full |= bucket->count > MAX_BUCKET_SIZE;
	}
}

struct jit_entry *jit_index_add(struct jit_index *index, struct jit_entry entry)
{
	index->is_full |= index->memory > MAX_MEMORY;
	if (index->is_full) {
		log_warning_once(
			"a JIT compiler has described too much code; it has no more names");
		jit_object_deinit(&entry.object);
		return NULL;
	}
	insert(index, xmemdup(&entry, sizeof(entry)));
	return *vec_last(&index->entries);
}

void jit_index_displace(struct jit_index *index, struct range code, u64 time)
{
	for_each_bucket_of(key, code)
	{
		jit_entry_list *bucket = u64map_get_pointer(&index->buckets, key);

		for (size_t i = 0; bucket && i < bucket->count; i++)
			if (bucket->items[i]->until == STILL_THERE &&
			    ranges_overlap(bucket->items[i]->object.code, code))
				bucket->items[i]->until = time;
	}
}

/* An object with several sections may have another object's code between them. */
static bool describes(const struct jit_object *object, u64 address)
{
	return range_holds(object->code, address, 1) &&
	       (jit_object_name(object, address) || jit_object_rule(object, address));
}

struct jit_entry *jit_index_find(const struct jit_index *index, u64 address, u64 time)
{
	jit_entry_list *bucket = u64map_get_pointer(&index->buckets, address >> BUCKET_SHIFT);
	struct jit_entry *found = NULL;

	for (size_t i = 0; bucket && i < bucket->count && !index->is_full; i++) {
		struct jit_entry *entry = bucket->items[i];

		if (time < entry->since || time >= entry->until ||
		    !describes(&entry->object, address))
			continue;
		if (found)
			return NULL;
		found = entry;
	}
	return found;
}

/* Keeps only the entries that were still there after @time. */
static void rebuild(struct jit_index *index, u64 time)
{
	struct jit_index old = *index;

	*index = (struct jit_index){ .is_full = old.is_full };
	vec_for_each(entry, &old.entries) {
		if ((*entry)->until > time) {
			insert(index, *entry);
			continue;
		}
		jit_object_deinit(&(*entry)->object);
		free(*entry);
	}
	u64map_for_each(slot, &old.buckets) {
		jit_entry_list *bucket = slot->pointer;

		vec_deinit(bucket);
		free(bucket);
	}
	u64map_deinit(&old.buckets);
	vec_deinit(&old.entries);
}

void jit_index_prune(struct jit_index *index, u64 time)
{
	size_t nr_gone = 0;

	vec_for_each(entry, &index->entries)
		nr_gone += (*entry)->until <= time;
	if (nr_gone > min(index->entries.count / 4, (size_t)MAX_BUCKET_SIZE / 4))
		rebuild(index, time);
}

void jit_index_deinit(struct jit_index *index)
{
	rebuild(index, STILL_THERE);
}
