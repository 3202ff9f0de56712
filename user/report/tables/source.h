/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The hot lines of the hot files, with the text around them. A sample is self weight of the
 * innermost frame that has a line. So a line of a script owns the interpreter's work for it, and a
 * system call's line owns the kernel's.
 */
#pragma once

#include "report/call_tree.h"
#include "report/tables/source_file.h"

#define MAX_LINE_LENGTH 4096

struct listing {
	const struct profile *profile;
	const struct view *view;
	VEC(struct place_row) rows;
	VEC(const struct place_row *) files; /* those with a hot line, the hottest first */
	u32 nr_read;			     /* the files that listing_next() has returned */
	u64 total;
	u64 unplaced; /* the weight of samples with no line */
	u64 hidden;   /* the self weight of the lines that listing_next() has not returned */
};

struct excerpt_line {
	u32 number;
	struct node_weights weights; /* 0 for a line that is only context */
	const char *function;	     /* NULL for such a line */
	const char *text; /* any bytes, with no NUL at the end; NULL if it is not known */
	size_t length;
	bool is_cut; /* at MAX_LINE_LENGTH */
};

/* The lines that are shown of one file. Its strings are not made printable. */
struct excerpt {
	const char *path;
	struct node_weights weights;
	VEC(struct excerpt_line) lines;
	struct source_file file;
	const char *problem;   /* why there is no text, or NULL */
	const char *near_path; /* where in the working directory the text is from, or NULL */
	bool is_modified;      /* after the run began */
	bool is_short;	       /* it ends before a line that has samples */
};

void listing_init(struct listing *listing, const struct profile *profile, const struct view *view);
void listing_deinit(struct listing *listing);

/*
 * Replaces @excerpt, which starts zeroed, by that of the next file. So only one file is in memory
 * at a time. After the last, frees @excerpt and returns false.
 */
bool listing_next(struct listing *listing, struct excerpt *excerpt);
