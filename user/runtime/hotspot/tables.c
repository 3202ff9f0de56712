// SPDX-License-Identifier: BSD-2-Clause
#include "runtime/hotspot/tables.h"

#include "symbolize/elf/symbols.h"

#define MAX_ENTRIES 8192 /* of each table; JDKs have under a thousand */
#define MAX_NAME 128

enum export {
	FIELDS,
	FIELD_STRIDE,
	FIELD_TYPE,
	FIELD_NAME,
	FIELD_IS_STATIC,
	FIELD_OFFSET,
	FIELD_ADDRESS,
	TYPES,
	TYPE_STRIDE,
	TYPE_NAME,
	TYPE_SIZE,
	NR_EXPORTS
};

_Static_assert(sizeof(struct hotspot_exports) == NR_EXPORTS * sizeof(u32), "one for each export");

bool hotspot_find_exports(struct elf_file *file, struct hotspot_exports *exports)
{
	struct symbol_query symbols[NR_EXPORTS] = {
		[FIELDS] = { .name = "gHotSpotVMStructs" },
		[FIELD_STRIDE] = { .name = "gHotSpotVMStructEntryArrayStride" },
		[FIELD_TYPE] = { .name = "gHotSpotVMStructEntryTypeNameOffset" },
		[FIELD_NAME] = { .name = "gHotSpotVMStructEntryFieldNameOffset" },
		[FIELD_IS_STATIC] = { .name = "gHotSpotVMStructEntryIsStaticOffset" },
		[FIELD_OFFSET] = { .name = "gHotSpotVMStructEntryOffsetOffset" },
		[FIELD_ADDRESS] = { .name = "gHotSpotVMStructEntryAddressOffset" },
		[TYPES] = { .name = "gHotSpotVMTypes" },
		[TYPE_STRIDE] = { .name = "gHotSpotVMTypeEntryArrayStride" },
		[TYPE_NAME] = { .name = "gHotSpotVMTypeEntryTypeNameOffset" },
		[TYPE_SIZE] = { .name = "gHotSpotVMTypeEntrySizeOffset" },
	};

	elf_find_symbols(file, false, symbols, NR_EXPORTS);
	for (size_t i = 0; i < NR_EXPORTS; i++) {
		if (!symbols[i].address || symbols[i].address > UINT32_MAX)
			return false;
		exports->addresses[i] = symbols[i].address;
	}
	return true;
}

/* The source defines this one last, so it is also set last. */
u64 hotspot_ready_word(const struct hotspot_exports *exports)
{
	return exports->addresses[TYPE_STRIDE];
}

u64 hotspot_read(const struct hotspot_tables *tables, u64 address, size_t size)
{
	u64 value = 0;

	return memory_read(tables->memory, &value, size, address) ? value : 0;
}

static u64 read_word(const struct hotspot_tables *tables, u64 address)
{
	return hotspot_read(tables, address, sizeof(u64));
}

static char *read_name(const struct hotspot_tables *tables, u64 pointer)
{
	return memory_read_string(tables->memory, read_word(tables, pointer), MAX_NAME);
}

static bool add_field(struct hotspot_tables *tables, const u64 *shape, u64 at)
{
	struct hotspot_entry entry = { read_name(tables, at + shape[FIELD_TYPE]),
				       read_name(tables, at + shape[FIELD_NAME]),
				       read_word(tables, at + shape[FIELD_OFFSET]) };

	if (hotspot_read(tables, at + shape[FIELD_IS_STATIC], sizeof(u32)))
		entry.value = read_word(tables, at + shape[FIELD_ADDRESS]) - tables->bias;
	vec_push(&tables->entries, entry);
	return entry.type && entry.field;
}

static bool add_type(struct hotspot_tables *tables, const u64 *shape, u64 at)
{
	vec_push(&tables->entries,
		 (struct hotspot_entry){ .type = read_name(tables, at + shape[TYPE_NAME]),
					 .value = read_word(tables, at + shape[TYPE_SIZE]) });
	return vec_last(&tables->entries)->type;
}

/* A table ends with an entry whose type has no name. */
bool hotspot_read_tables(struct hotspot_tables *tables, const struct hotspot_exports *exports)
{
	u64 shape[NR_EXPORTS], at;
	size_t count;

	if (!read_word(tables, tables->bias + hotspot_ready_word(exports)))
		return false;
	for (size_t i = 0; i < NR_EXPORTS; i++)
		shape[i] = read_word(tables, tables->bias + exports->addresses[i]);

	for (at = shape[FIELDS], count = 0; read_word(tables, at + shape[FIELD_TYPE]);
	     at += shape[FIELD_STRIDE])
		if (count++ == MAX_ENTRIES || !add_field(tables, shape, at))
			return false;
	if (!count)
		return false;
	for (at = shape[TYPES], count = 0; read_word(tables, at + shape[TYPE_NAME]);
	     at += shape[TYPE_STRIDE])
		if (count++ == MAX_ENTRIES || !add_type(tables, shape, at))
			return false;
	return count;
}

void hotspot_tables_deinit(struct hotspot_tables *tables)
{
	vec_for_each(entry, &tables->entries) {
		free(entry->type);
		free(entry->field);
	}
	vec_deinit(&tables->entries);
}

static bool is_named(const struct hotspot_entry *entry, const char *name)
{
	size_t length = strlen(entry->type);

	if (strncmp(name, entry->type, length) != 0)
		return false;
	name += length;
	return entry->field ? !strncmp(name, "::", 2) && !strcmp(name + 2, entry->field) : !*name;
}

static const struct hotspot_entry *find(const struct hotspot_tables *tables, const char *names)
{
	char *copy __free = xstrdup(names);

	for (char *rest = copy; rest;) {
		const char *name = strsep(&rest, " ");

		vec_for_each(entry, &tables->entries)
			if (is_named(entry, name))
				return entry;
	}
	return NULL;
}

u64 hotspot_get(const struct hotspot_tables *tables, const char *names)
{
	const struct hotspot_entry *entry = find(tables, names);

	return entry ? entry->value : 0;
}

u64 hotspot_need(struct hotspot_tables *tables, const char *names)
{
	const struct hotspot_entry *entry = find(tables, names);

	if (!entry && !tables->missing)
		tables->missing = names;
	return entry ? entry->value : 0;
}
