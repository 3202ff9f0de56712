/* SPDX-License-Identifier: BSD-2-Clause */
/* The tables that a Firefox profile's threads share: stacks, frames, functions and their files. */
#pragma once

#include "base/json.h"
#include "report/view.h"

struct firefox_tables {
	const struct profile *profile;
	const struct view *view;
	struct string_table strings;
	struct intern_table libs;    /* module numbers of the profile */
	struct intern_table sources; /* string numbers of file names */
	struct intern_table resources;
	struct intern_table functions;
	VEC(u32) function_sources;
	struct intern_table frames;
	struct intern_table stacks;
	/*
	 * By the profile's frame or site: its row in these tables plus one, or 0 if it has none
	 * yet.
	 */
	u32 *frame_rows;
	u32 *site_stacks;
	frame_list path;
};

void firefox_tables_init(struct firefox_tables *tables, const struct profile *profile,
			 const struct view *view);
void firefox_tables_deinit(struct firefox_tables *tables);

u32 firefox_add_stack(struct firefox_tables *tables, u32 site);

/* The row of the stack table for @site, added if need be. */
static inline u32 firefox_stack(struct firefox_tables *tables, u32 site)
{
	return tables->site_stacks[site] ? tables->site_stacks[site] - 1 :
					   firefox_add_stack(tables, site);
}

/* The index of the category that frames of @kind belong to. */
u32 firefox_category(enum frame_kind kind);

/* Writes the member "categories" of "meta". */
void firefox_put_categories(struct json *json);

/* Writes the members "libs" and "shared", after which nothing more can be added. */
void firefox_put_tables(struct json *json, struct firefox_tables *tables);
