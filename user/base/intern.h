/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Gives each distinct value a small number: 0 for the first, 1 for the next. The values are
 * compared as bytes, so a struct must have no padding. A zeroed table is empty.
 */
#pragma once

#include "base/hash.h"
#include "base/vec.h"

/* The hash index that both kinds of table use. A slot holds a number plus one, or 0. */
struct intern_index {
	u32 *slots;
	size_t capacity;
};

#define intern_for_each_probe(slot, index, hash) \
	for (size_t i_ = (hash); *((slot) = &(index)->slots[i_ & ((index)->capacity - 1)]); i_++)

/* Values of one size, in an array. Adding one moves the others. */
struct intern_table {
	void *items;
	u32 count;
	size_t capacity;
	struct intern_index index;
};

static inline void *intern_item(const struct intern_table *table, u32 id, size_t size)
{
	return (char *)table->items + id * size;
}

/* For a value that is not in the table. */
u32 intern_add(struct intern_table *table, const void *item, size_t size);

/* It runs for every frame of every sample. Inlined, it knows @size, and calls nothing. */
static inline __attribute__((always_inline)) u32 intern(struct intern_table *table,
							const void *item, size_t size)
{
	const u32 *slot;

	if (table->count)
		intern_for_each_probe(slot, &table->index, hash_bytes(item, size))
			if (!memcmp(intern_item(table, *slot - 1, size), item, size))
				return *slot - 1;
	return intern_add(table, item, size);
}

void intern_table_deinit(struct intern_table *table);

/* Strings, which stay where they are until the table goes. */
struct string_table {
	VEC(char *) strings;
	struct intern_index index;
};

u32 intern_string(struct string_table *table, const char *string);
void string_table_deinit(struct string_table *table);
