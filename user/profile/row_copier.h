/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Copies chosen rows from one profile to another, with every row that they refer to. The caller
 * passes its rows to row_copier_map() twice: before row_copier_copy() to choose them, and after it
 * to get their new numbers.
 */
#pragma once

#include "profile/schema.h"

struct row_copier {
	const struct profile *from;
	struct profile *to;
	u32 *ids[NR_TABLES]; /* by row of @from: whether it is chosen, and later its row in @to */
	bool has_copied;
};

void row_copier_init(struct row_copier *copier, const struct profile *from, struct profile *to);
void row_copier_deinit(struct row_copier *copier);
void row_copier_copy(struct row_copier *copier);

/* Before the copy, chooses the row and returns @id. After the copy, returns its new number. */
static inline u32 row_copier_map(struct row_copier *copier, enum table table, u32 id)
{
	if (copier->has_copied)
		return copier->ids[table][id];
	copier->ids[table][id] = true;
	return id;
}
