/* SPDX-License-Identifier: BSD-2-Clause */
/* The tables that a Firefox profile's threads share: stacks, frames, functions and their files. */
#pragma once

#include "base/json.h"
#include "report/view.h"

struct firefox_tables {
	const struct profile *profile;
	const struct view *view;
	struct string_table strings;
	struct intern_table libs;    /* of the profile's modules */
	struct intern_table sources; /* of strings */
	struct intern_table resources;
	struct intern_table functions;
	VEC(u32) function_sources;
	struct intern_table frames;
	struct intern_table stacks;
	/* Our numbers plus one, by the profile's; 0 until they are needed. */
	u32 *frame_rows;
	u32 *site_stacks;
	frame_list path;
};

void firefox_tables_init(struct firefox_tables *tables, const struct profile *profile,
			 const struct view *view);
void firefox_tables_deinit(struct firefox_tables *tables);

/* The row of the stack table for @site, added if need be. */
u32 firefox_stack(struct firefox_tables *tables, u32 site);

/* Its index among the categories. */
u32 firefox_category(enum frame_kind kind);

/* Writes the member "categories" of "meta". */
void firefox_put_categories(struct json *json);

/* Writes the members "libs" and "shared", once nothing more will be added. */
void firefox_put_tables(struct json *json, const struct firefox_tables *tables);
