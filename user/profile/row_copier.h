/* SPDX-License-Identifier: BSD-2-Clause */
/* Copies single rows from one profile to another, with all that they refer to. */
#pragma once

#include "base/u64map.h"
#include "profile/schema.h"

struct row_copier {
	const struct profile *from;
	struct profile *to;
	struct u64map copied[NR_TABLES]; /* numbers in @to plus one, by those in @from */
};

void row_copier_deinit(struct row_copier *copier);

/* Returns the row's number in the other profile. */
u32 row_copier_copy(struct row_copier *copier, enum table table, u32 id);
