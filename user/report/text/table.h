/* SPDX-License-Identifier: BSD-2-Clause */
/* What the tables share: their heading, and how they show a weight and a share. */
#pragma once

#include <stdio.h>

#include "profile/metadata.h"

#define SHARE_WIDTH 7 /* "100.00%" */

/* A number as text, with no space in it. It is returned by value, to be passed to printf(). */
struct cell {
	char text[48];
};

/* How one table shows its weights: all in one unit, which is of time if they stand for time. */
struct table {
	double total;
	double factor; /* from a weight to the unit */
	const char *unit;
	int decimals;
	int width; /* of a column of weights, with room for a sign */
};

struct table table_for(const struct metadata *metadata, double total);

struct cell weight_cell(const struct table *table, double weight);
struct cell share_cell(const struct table *table, double weight);

/* These print two columns, NAME% and NAME, and the gap after them. */
void print_weight_titles(FILE *out, const struct table *table, const char *name);
void print_weight(FILE *out, const struct table *table, u64 weight);

/* "CPU time", "page-faults", "Samples". */
struct cell measure_name(const struct metadata *metadata);

/* One line: what was measured, and how much of it there is. */
void print_heading(FILE *out, const struct metadata *metadata, u64 total);
