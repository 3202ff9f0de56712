// SPDX-License-Identifier: BSD-2-Clause
#include "profile/schema.h"

#define TABLE(member, type) offsetof(struct profile, member), sizeof(type) / sizeof(u32)

const struct schema schemas[NR_TABLES] = {
	[TABLE_STRINGS] = { .nr_fixed_rows = 1 },
	[TABLE_MODULES] = { TABLE(modules, struct module), 1, { TABLE_STRINGS, TABLE_STRINGS } },
	[TABLE_FRAMES] = { TABLE(frames, struct frame),
			   0,
			   { PLAIN_NUMBER, PLAIN_NUMBER, TABLE_STRINGS, TABLE_MODULES,
			     TABLE_STRINGS, TABLE_STRINGS, PLAIN_NUMBER, PLAIN_NUMBER } },
	[TABLE_STACKS] = { TABLE(stacks, struct stack), 1, { TABLE_STACKS, TABLE_FRAMES } },
	[TABLE_THREADS] = { TABLE(threads, struct thread),
			    0,
			    { PLAIN_NUMBER, PLAIN_NUMBER, TABLE_STRINGS, TABLE_STRINGS,
			      TABLE_STRINGS, TABLE_STRINGS, PLAIN_NUMBER, PLAIN_NUMBER,
			      TABLE_STRINGS } },
	[TABLE_LABELS] = { TABLE(labels, struct label_set),
			   1,
			   { TABLE_LABELS, TABLE_STRINGS, TABLE_STRINGS, PLAIN_NUMBER } },
	[TABLE_SITES] = { TABLE(sites, struct site),
			  0,
			  { TABLE_THREADS, TABLE_STACKS, TABLE_LABELS } },
};

struct intern_table *table_rows(const struct profile *profile, enum table table)
{
	return (struct intern_table *)((char *)profile + schemas[table].offset);
}

u32 table_size(const struct profile *profile, enum table table)
{
	return table == TABLE_STRINGS ? profile->strings.strings.count :
					table_rows(profile, table)->count;
}

const u32 *table_row(const struct profile *profile, enum table table, u32 id)
{
	return (const u32 *)table_rows(profile, table)->items +
	       (size_t)id * schemas[table].nr_columns;
}

u32 table_add_row(struct profile *profile, enum table table, const u32 *row)
{
	return intern(table_rows(profile, table), row, schemas[table].nr_columns * sizeof(*row));
}

size_t profile_memory(const struct profile *profile)
{
	size_t size = profile->strings.strings.capacity * sizeof(char *) +
		      profile->strings.index.capacity * sizeof(u32);

	vec_for_each(string, &profile->strings.strings)
		size += strlen(*string) + 1;
	for (enum table table = TABLE_MODULES; table < NR_TABLES; table++) {
		const struct intern_table *rows = table_rows(profile, table);

		size += (rows->capacity * schemas[table].nr_columns + rows->index.capacity) *
			sizeof(u32);
	}
	for (u32 value = 0; value < MAX_VALUES; value++)
		size += profile->totals[value].capacity * sizeof(u64);
	return size + profile->timeline.bytes.capacity +
	       profile->readings.capacity * sizeof(struct memory_reading);
}
