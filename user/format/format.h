/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The file formats. Each is one struct format, defined in its own folder, with one entry in the
 * list in format.c. Options, inputs and outputs find a format through that list.
 */
#pragma once

#include <sys/types.h>

#include "base/error.h"
#include "report/reports.h"

/* What a format uses beyond the frames that the view shows. A run collects only what is needed. */
enum format_needs {
	NEEDS_SAMPLES = 1, /* the timeline, if the profile has one; folded text has none */
	NEEDS_IDS = 2,	   /* the IDs of processes and threads, and the threads' names */
	NEEDS_LINES = 4,
	NEEDS_CGROUPS = 8,
	NEEDS_MEMORY = 16,
	NEEDS_LABELS = 32,
	NEEDS_OFFSETS = 64,  /* of native frames; they make many more frames and stacks distinct */
	NEEDS_WAITERS = 128, /* with waits, the IDs of threads, to set idle ones apart */
	NEEDS_ALL = 256,     /* command lines, and every frame, even those that the view hides */
};

/* A file that is being read. */
struct input {
	const char *name;   /* for messages */
	unsigned int needs; /* enum format_needs: the reader may leave out all else */
	const struct format *format;
	u32 version; /* of the format, if its files state one; or 0 */
	u64 size;    /* the bytes read so far, before any unpacking */
	mode_t mode; /* of the file; a pipe has every permission */
	bool is_gzipped;
	bool is_cut; /* the gzip stream or the recording ends too soon */

	/* These are valid only while the format reads. */
	FILE *file;	  /* the unpacked content, from its first byte */
	const char *head; /* a copy of the first bytes, followed by a NUL */
	size_t head_size;
};

struct format {
	const char *name;
	const char *endings[3]; /* of file names, the usual ending first; ends with NULL */
	unsigned int needs;	/* enum format_needs */
	bool is_binary;		/* never written to a terminal */
	bool is_table;
	bool is_gzipped; /* always, and not only for a name that ends in .gz; the output does it */

	/* Optional. @probe tells by the first bytes whether @read should get a file. */
	bool (*probe)(const char *head, size_t size);
	int (*read)(struct input *input, struct profile *profile, struct error *error);

	report_writer *write;
	diff_writer *write_diff;      /* optional */
	const struct format *as_json; /* what --json makes of it, or NULL; it is not in the list */
};

extern const struct format folded_format, recording_format, html_format, svg_format, pprof_format,
	firefox_format, speedscope_format, top_format, tree_format, source_format, stalls_format;

/* Ends with NULL. */
extern const struct format *const formats[];

/*
 * These return NULL if nothing matches. Letter case does not count, and any ending may have ".gz"
 * after it. @endings ends with NULL.
 */
const char *find_ending(const char *path, const char *const *endings);
const struct format *format_by_name(const char *name);
const struct format *format_by_ending(const char *path);

/* The format that a file is written in: that of its ending, or else @chosen. */
const struct format *format_for_path(const char *path, const struct format *chosen);

/* The first format whose probe accepts a file that starts with @head, or else folded text. */
const struct format *format_by_content(const char *head, size_t size);
