// SPDX-License-Identifier: BSD-2-Clause
/* Open addressing with linear probing, at most three quarters full. */
#include "base/u64map.h"

#include "base/alloc.h"
#include "base/hash.h"

void u64map_deinit(struct u64map *map)
{
	free(map->slots);
	*map = (struct u64map){};
}

/* The slot that holds @key, or the free one where it would go. */
static struct u64map_slot *probe(const struct u64map *map, u64 key)
{
	size_t mask = map->capacity - 1, i = hash_u64(key) & mask;

	while (map->slots[i].value && map->slots[i].key != key)
		i = (i + 1) & mask;
	return &map->slots[i];
}

u64 u64map_get(const struct u64map *map, u64 key)
{
	return map->count ? probe(map, key)->value : 0;
}

void *u64map_get_pointer(const struct u64map *map, u64 key)
{
	return map->count ? probe(map, key)->pointer : NULL;
}

static void grow(struct u64map *map)
{
	struct u64map old = *map;

	map->capacity = old.capacity ? old.capacity * 2 : 16;
	map->slots = xcalloc(map->capacity, sizeof(*map->slots));
	u64map_for_each(slot, &old)
		*probe(map, slot->key) = *slot;
	free(old.slots);
}

struct u64map_slot *u64map_insert(struct u64map *map, u64 key)
{
	struct u64map_slot *slot;

	if (map->count >= map->capacity / 4 * 3)
		grow(map);
	slot = probe(map, key);
	if (!slot->value) {
		slot->key = key;
		map->count++;
	}
	return slot;
}

void u64map_remove(struct u64map *map, u64 key)
{
	size_t mask = map->capacity - 1, hole;

	if (!u64map_get(map, key))
		return;
	/* Move back every later slot of the run whose probe would otherwise stop at the hole. */
	hole = probe(map, key) - map->slots;
	for (size_t i = (hole + 1) & mask; map->slots[i].value; i = (i + 1) & mask) {
		size_t home = hash_u64(map->slots[i].key) & mask;

		if (((i - home) & mask) >= ((i - hole) & mask)) {
			map->slots[hole] = map->slots[i];
			hole = i;
		}
	}
	map->slots[hole].value = 0;
	map->count--;
}

struct u64map_slot *u64map_next(const struct u64map *map, struct u64map_slot *slot)
{
	for (size_t i = slot ? slot - map->slots + 1 : 0; i < map->capacity; i++)
		if (map->slots[i].value)
			return &map->slots[i];
	return NULL;
}
