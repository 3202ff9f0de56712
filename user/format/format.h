/* SPDX-License-Identifier: BSD-2-Clause */
/* The formats that a profile can be written in. */
#pragma once

#include <stdio.h>

#include "report/view.h"

/* What a format uses beyond what the view shows, and a run must therefore collect. */
enum format_needs {
	NEEDS_SAMPLES = 1, /* the timeline; but it must do without, for folded input has none */
	NEEDS_IDS = 2,	   /* of processes and threads, and the threads' names */
	NEEDS_LINES = 4,
	NEEDS_CGROUPS = 8,
	NEEDS_MEMORY = 16,
	NEEDS_ALL = 32, /* whatever the view says */
};

struct format {
	const char *name;
	const char *endings[3]; /* of file names, the usual one first; ends with NULL */
	unsigned int needs;	/* enum format_needs */
	bool is_binary;		/* not for a terminal */
	bool is_gzipped;	/* by whoever calls @write, as any is for a name that ends in .gz */

	/* Errors are left in @out. The second may be NULL. */
	void (*write)(FILE *out, const struct profile *profile, const struct view *view);
	void (*write_diff)(FILE *out, const struct profile *before, const struct profile *after,
			   const struct view *view);
};

extern const struct format folded_format, recording_format, html_format, svg_format, pprof_format,
	firefox_format, speedscope_format, top_format, tree_format, source_format, stalls_format;

/* Ends with NULL. */
extern const struct format *const formats[];

/* NULL if there is none. Any ending may have ".gz" after it. */
const struct format *format_by_name(const char *name);
const struct format *format_by_ending(const char *path);
