/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Gives each distinct value a small number: 0 for the first, 1 for the next. The values are
 * compared as bytes, so a struct must have no padding. A zeroed table is empty.
 */
#pragma once

#include "base/vec.h"

/* The hash index that both kinds of table use. A slot holds a number plus one, or 0. */
struct intern_index {
	u32 *slots;
	size_t capacity;
};

/* Values of one size, in an array. Adding one moves the others. */
struct intern_table {
	void *items;
	u32 count;
	size_t capacity;
	struct intern_index index;
};

u32 intern(struct intern_table *table, const void *item, size_t size);
void intern_table_deinit(struct intern_table *table);

/* Strings, which stay where they are until the table goes. */
struct string_table {
	VEC(char *) strings;
	struct intern_index index;
};

u32 intern_string(struct string_table *table, const char *string);
void string_table_deinit(struct string_table *table);
