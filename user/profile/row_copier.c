// SPDX-License-Identifier: BSD-2-Clause
#include "profile/row_copier.h"

struct row_id {
	enum table table;
	u32 id;
};

void row_copier_deinit(struct row_copier *copier)
{
	for (enum table table = 0; table < NR_TABLES; table++)
		u64map_deinit(&copier->copied[table]);
}

/* Its new number plus one, or 0. */
static u64 find(const struct row_copier *copier, enum table table, u32 id)
{
	if (table == PLAIN_NUMBER || id < schemas[table].nr_fixed_rows)
		return id + 1ULL;
	return u64map_get(&copier->copied[table], id);
}

/* Returns false, and names in @missing a row that has to come first. */
static bool try_copy(struct row_copier *copier, struct row_id row, struct row_id *missing)
{
	const struct schema *schema = &schemas[row.table];
	u32 cells[MAX_COLUMNS], id;

	for (u32 i = 0; i < schema->nr_columns; i++) {
		*missing = (struct row_id){ schema->columns[i],
					    table_row(copier->from, row.table, row.id)[i] };
		if (!find(copier, missing->table, missing->id))
			return false;
		cells[i] = find(copier, missing->table, missing->id) - 1;
	}
	id = row.table == TABLE_STRINGS ?
		     profile_add_string(copier->to, profile_string(copier->from, row.id)) :
		     table_add_row(copier->to, row.table, cells);
	u64map_insert(&copier->copied[row.table], row.id)->value = id + 1ULL;
	return true;
}

/* Without recursion, since a stack refers to its callers' as deep as it is. */
u32 row_copier_copy(struct row_copier *copier, enum table table, u32 id)
{
	VEC(struct row_id) wanted = {};
	struct row_id missing;

	if (!find(copier, table, id))
		vec_push(&wanted, (struct row_id){ table, id });
	while (wanted.count) {
		if (try_copy(copier, *vec_last(&wanted), &missing))
			wanted.count--;
		else
			vec_push(&wanted, missing);
	}
	vec_deinit(&wanted);
	return find(copier, table, id) - 1;
}
