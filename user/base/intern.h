/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Interning: gives each distinct value a small ID, 0 for the first and 1 for the next. The values
 * are compared as bytes, so a struct must have no padding. A zeroed table is empty.
 */
#pragma once

#include "base/hash.h"
#include "base/vec.h"

/* The hash index that both kinds of table use. A slot holds an ID plus one, or 0 if free. */
struct intern_index {
	u32 *slots;
	size_t capacity;
};

#define intern_for_each_probe(slot, index, hash) \
	for (size_t i_ = (hash); *((slot) = &(index)->slots[i_ & ((index)->capacity - 1)]); i_++)

/* Values of one size, in an array. Adding a value may move the array. */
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

/* Adds a value that is not yet in the table, and returns its ID. */
u32 intern_add(struct intern_table *table, const void *item, size_t size);

/*
 * Returns the ID of @item, which is added if it is new. This runs for every frame of every sample,
 * and is inlined so that @size is a constant and a lookup makes no calls.
 */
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

/* Like intern(), but first tries the ID @guess, which may be any number. A hit spares the index. */
static inline __attribute__((always_inline)) u32
intern_with_guess(struct intern_table *table, const void *item, size_t size, u32 guess)
{
	if (guess < table->count && !memcmp(intern_item(table, guess, size), item, size))
		return guess;
	return intern(table, item, size);
}

/* Changes the value of @id. If another ID has that value too, intern() returns either. */
void intern_replace(struct intern_table *table, u32 id, const void *item, size_t size);

void intern_table_deinit(struct intern_table *table);

/* Copies of strings, whose addresses stay valid until string_table_deinit(). */
struct string_table {
	VEC(char *) strings;
	struct intern_index index;
};

u32 intern_string(struct string_table *table, const char *string);
void string_table_deinit(struct string_table *table);
