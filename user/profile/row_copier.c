// SPDX-License-Identifier: BSD-2-Clause
#include "profile/row_copier.h"

void row_copier_init(struct row_copier *copier, const struct profile *from, struct profile *to)
{
	*copier = (struct row_copier){ .from = from, .to = to };
	for (enum table table = 0; table < NR_TABLES; table++)
		copier->ids[table] = xcalloc(table_size(from, table), sizeof(u32));
}

void row_copier_deinit(struct row_copier *copier)
{
	for (enum table table = 0; table < NR_TABLES; table++)
		free(copier->ids[table]);
}

/* Later rows refer to earlier ones, so one pass backwards finds all that are used. */
static void mark_used(struct row_copier *copier, enum table table)
{
	const struct schema *schema = &schemas[table];

	for (u32 id = table_size(copier->from, table); id-- > schema->nr_fixed_rows;)
		for (u32 i = 0; copier->ids[table][id] && i < schema->nr_columns; i++)
			if (schema->columns[i] != PLAIN_NUMBER)
				copier->ids[schema->columns[i]]
					   [table_row(copier->from, table, id)[i]] = true;
}

static u32 copy_row(struct row_copier *copier, enum table table, u32 id)
{
	const struct schema *schema = &schemas[table];
	u32 row[MAX_COLUMNS];

	if (id < schema->nr_fixed_rows)
		return id;
	if (table == TABLE_STRINGS)
		return profile_add_string(copier->to, profile_string(copier->from, id));
	for (u32 i = 0; i < schema->nr_columns; i++) {
		row[i] = table_row(copier->from, table, id)[i];
		if (schema->columns[i] != PLAIN_NUMBER)
			row[i] = copier->ids[schema->columns[i]][row[i]];
	}
	return table_add_row(copier->to, table, row);
}

void row_copier_copy(struct row_copier *copier)
{
	for (enum table table = NR_TABLES; table-- > TABLE_MODULES;)
		mark_used(copier, table);
	for (enum table table = 0; table < NR_TABLES; table++)
		for (u32 id = 0; id < table_size(copier->from, table); id++)
			if (copier->ids[table][id])
				copier->ids[table][id] = copy_row(copier, table, id);
	copier->has_copied = true;
}
