/* SPDX-License-Identifier: BSD-2-Clause */
/* A profile's tables as rows of numbers, for code that copies, writes or reads any table. */
#pragma once

#include "profile/profile.h"

/* A row refers only to earlier tables, and to earlier rows of its own. */
enum table {
	TABLE_STRINGS, /* has no columns */
	TABLE_MODULES,
	TABLE_FRAMES,
	TABLE_STACKS,
	TABLE_THREADS,
	TABLE_LABELS,
	TABLE_SITES,
	NR_TABLES,
	PLAIN_NUMBER = NR_TABLES,
};

#define MAX_COLUMNS 9

struct schema {
	size_t offset; /* of the table in a profile */
	u32 nr_columns;
	u32 nr_fixed_rows; /* that every profile starts with */
	enum table columns[MAX_COLUMNS];
};

extern const struct schema schemas[NR_TABLES];

/* Any table but that of the strings. */
struct intern_table *table_rows(const struct profile *profile, enum table table);

u32 table_size(const struct profile *profile, enum table table);
const u32 *table_row(const struct profile *profile, enum table table, u32 id);
u32 table_add_row(struct profile *profile, enum table table, const u32 *row);

/* The bytes that the profile has allocated. */
size_t profile_memory(const struct profile *profile);
