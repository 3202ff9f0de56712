/* SPDX-License-Identifier: BSD-2-Clause */
/* A hash map from 64-bit keys to numbers or pointers. A zeroed map is empty. */
#pragma once

#include "base/types.h"

/* The value 0 marks a free slot, so it cannot be stored. */
struct u64map_slot {
	u64 key;
	union {
		u64 value;
		void *pointer;
	};
};

struct u64map {
	struct u64map_slot *slots;
	size_t capacity; /* 0, or a power of two */
	size_t count;
};

void u64map_deinit(struct u64map *map);

/* 0 or NULL if there is no such key. */
u64 u64map_get(const struct u64map *map, u64 key);
void *u64map_get_pointer(const struct u64map *map, u64 key);

/*
 * Returns the slot of @key. A slot whose value is 0 is new, and the caller must set its value
 * before it uses the map again.
 */
struct u64map_slot *u64map_insert(struct u64map *map, u64 key);

void u64map_remove(struct u64map *map, u64 key);

/* The first slot in use after @slot, or from the start if that is NULL. */
struct u64map_slot *u64map_next(const struct u64map *map, struct u64map_slot *slot);

/* The loop must neither insert nor remove. */
#define u64map_for_each(slot, map) \
	for (struct u64map_slot *slot = u64map_next(map, NULL); slot; slot = u64map_next(map, slot))
