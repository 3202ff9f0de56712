/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The page's call trees: one for each choice of --frames that has something of its own to show.
 * They share their labels. Each is upright, has source lines and has no threads, since the page can
 * drop the lines and add the threads itself. The rows of the table (rows.h) come with each tree.
 */
#pragma once

#include "report/diff.h"
#include "report/html/columns.h"

#define NR_FRAME_CHOICES (FRAMES_NATIVE + 1)

/* A zeroed struct with its first two members set is ready for use. */
struct page {
	const struct profile *profiles[NR_SIDES]; /* a single profile counts as AFTER */
	const struct view *view;
	struct columns columns;

	struct string_table texts;
	struct intern_table labels;
	struct intern_table places;
	u32 *site_nodes[NR_FRAME_CHOICES][NR_SIDES]; /* NULL for a tree that the page lacks */
};

/* The side that a loop over the page's profiles starts with. */
static inline enum diff_side first_side(const struct page *page)
{
	return page->profiles[BEFORE] ? BEFORE : AFTER;
}

/* Call this first, since it gives the root its label. */
void page_add_trees(struct page *page);

/* Finds or adds the label of a process or a thread. */
u32 page_task_label(struct page *page, const char *text);

void page_deinit(struct page *page);
