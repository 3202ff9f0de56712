/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The data of the HTML page: named columns, each of numbers or of texts. page/columns.js reads
 * them.
 *
 * A column is its name and a NUL, its size in bytes, and its values. Numbers are LEB128, and a text
 * ends with a NUL. The whole is deflated, and written in base 64, so no name can be taken for
 * markup.
 */
#pragma once

#include <stdio.h>

#include "base/intern.h"
#include "base/varint.h"

/* A zeroed set of columns is empty. */
struct columns {
	struct string_table names;
	VEC(byte_list) values; /* by name */
};

struct column_name {
	char text[32];
};

struct column_name numbered_column(const char *name, u32 number);

/* The name of a column that each tree or each value has one of, as in "node.label.2". */
#define COLUMN_OF(name, number) (numbered_column(name, number).text)

void column_add_number(struct columns *columns, const char *name, u64 number);
void column_add_numbers(struct columns *columns, const char *name, const u64 *numbers,
			size_t count);
/* What is not printable becomes '?'. */
void column_add_text(struct columns *columns, const char *name, const char *text);

void columns_write(const struct columns *columns, FILE *out);
void columns_deinit(struct columns *columns);
