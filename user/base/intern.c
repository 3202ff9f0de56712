// SPDX-License-Identifier: BSD-2-Clause
#include "base/intern.h"

#include "base/hash.h"

#define for_each_probe(slot, index, hash) \
	for (size_t i_ = (hash); *((slot) = &(index)->slots[i_ & ((index)->capacity - 1)]); i_++)

/* Empties and doubles an index that is half full. The caller then puts its values back. */
static bool index_grow(struct intern_index *index, size_t count)
{
	if (count < index->capacity / 2)
		return false;
	free(index->slots);
	index->capacity = index->capacity ? index->capacity * 2 : 64;
	index->slots = xcalloc(index->capacity, sizeof(*index->slots));
	return true;
}

static void index_add(struct intern_index *index, u64 hash, u32 id)
{
	u32 *slot;

	for_each_probe(slot, index, hash)
		;
	*slot = id + 1;
}

static void *item_at(const struct intern_table *table, u32 id, size_t size)
{
	return (char *)table->items + id * size;
}

u32 intern(struct intern_table *table, const void *item, size_t size)
{
	u32 *slot;

	if (index_grow(&table->index, table->count))
		for (u32 id = 0; id < table->count; id++)
			index_add(&table->index, hash_bytes(item_at(table, id, size), size), id);

	for_each_probe(slot, &table->index, hash_bytes(item, size))
		if (!memcmp(item_at(table, *slot - 1, size), item, size))
			return *slot - 1;

	table->items = vec_grow(table->items, &table->capacity, table->count + 1, size);
	memcpy(item_at(table, table->count, size), item, size);
	*slot = ++table->count;
	return *slot - 1;
}

void intern_table_deinit(struct intern_table *table)
{
	free(table->items);
	free(table->index.slots);
	*table = (struct intern_table){};
}

static u64 hash_string(const char *string)
{
	return hash_bytes(string, strlen(string));
}

u32 intern_string(struct string_table *table, const char *string)
{
	u32 *slot;

	if (index_grow(&table->index, table->strings.count))
		for (u32 id = 0; id < table->strings.count; id++)
			index_add(&table->index, hash_string(table->strings.items[id]), id);

	for_each_probe(slot, &table->index, hash_string(string))
		if (!strcmp(table->strings.items[*slot - 1], string))
			return *slot - 1;

	vec_push(&table->strings, xstrdup(string));
	*slot = table->strings.count;
	return *slot - 1;
}

void string_table_deinit(struct string_table *table)
{
	vec_for_each(string, &table->strings)
		free(*string);
	vec_deinit(&table->strings);
	free(table->index.slots);
	table->index = (struct intern_index){};
}
