/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * A place to write a profile. It is checked before sampling starts. A regular file is written
 * beside its final name and then renamed, so a failure leaves what was there.
 */
#pragma once

#include "base/error.h"
#include "format/format.h"
#include "output/new_file.h"

struct output {
	const char *name; /* for messages */
	const struct format *format;
	int stream_fd;		/* standard output, a pipe or a device; -1 for a regular file */
	struct safe_path place; /* of a regular file */
	bool is_gzipped;
	bool is_dated; /* its name is one that we chose, so it replaces no file */
	bool had_name; /* the stream was no unlinked file at the start */
};

/* The permissions that an input lacks, and so a new file that may be a copy of it does too. */
struct withheld_modes {
	mode_t from_private; /* one that is known to hold command lines */
	mode_t from_public;
};

/* What is written: a profile, or with @before, how it differs from that. */
struct report {
	const struct profile *profile;
	const struct profile *before;
	const struct view *view;
	struct withheld_modes withheld;
};

/* "-" is standard output. @format is for a path whose ending does not tell. */
int output_init(struct output *output, const char *path, const struct format *format,
		struct error *error);
void output_deinit(struct output *output);

/* Whether the output is where our own standard output goes. */
bool output_is_stdout(const struct output *output);
bool output_is_pipe(const struct output *output);

/* Whether the reader of a pipe has gone, or goes within @timeout milliseconds. */
bool output_reader_gone(const struct output *output, int timeout);

int output_write(struct output *output, const struct report *report, struct error *error);

/* For writing bit by bit to an output that is a stream. NULL on failure. */
FILE *output_open(struct output *output, struct error *error);

/* Fails if what is written to the stream can no longer be found by anyone. */
int output_check_stream(const struct output *output, struct error *error);

/* These write what @output could not take to a new file, as rescue_file() does. */
bool output_rescue(const struct output *output, const struct report *report, char **path);
int output_rescue_content(const struct output *output, struct file_content content, char **path);

/* The ending of a file that we name ourselves. */
const char *output_ending(const struct format *format);

/* Whether @fd is a regular file that has no name left. */
bool is_unlinked(int fd);
