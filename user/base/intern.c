// SPDX-License-Identifier: BSD-2-Clause
#include "base/intern.h"

/* Empties and doubles an index that is half full. The caller must then add every value again. */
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

	intern_for_each_probe(slot, index, hash)
		;
	*slot = id + 1;
}

u32 intern_add(struct intern_table *table, const void *item, size_t size)
{
	if (index_grow(&table->index, table->count))
		for (u32 id = 0; id < table->count; id++)
			index_add(&table->index, hash_bytes(intern_item(table, id, size), size),
				  id);

	index_add(&table->index, hash_bytes(item, size), table->count);
	table->items = vec_grow(table->items, &table->capacity, table->count + 1, size);
	memcpy(intern_item(table, table->count, size), item, size);
	return table->count++;
}

void intern_replace(struct intern_table *table, u32 id, const void *item, size_t size)
{
	struct intern_index *index = &table->index;
	bool is_behind = false;
	u32 *slot;

	/* A free slot ends a search, so the values that follow the old one are added again. */
	intern_for_each_probe(slot, index, hash_bytes(intern_item(table, id, size), size)) {
		u32 other = *slot - 1;

		is_behind |= other == id;
		if (is_behind)
			*slot = 0;
		if (is_behind && other != id)
			index_add(index, hash_bytes(intern_item(table, other, size), size), other);
	}
	memcpy(intern_item(table, id, size), item, size);
	index_add(index, hash_bytes(item, size), id);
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

	intern_for_each_probe(slot, &table->index, hash_string(string))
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
