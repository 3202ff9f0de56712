/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * One file or stream that a profile is written to, in one format. The path is checked before
 * sampling starts. A regular file is written under a temporary name and then renamed, so a failure
 * leaves the old file as it was.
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
	bool is_dated; /* we chose its name, so it must not replace a file */
	bool had_name; /* at the start, the stream was not an unlinked file */
};

/* Permissions that an input file lacks. A new file that may hold the same data lacks them too. */
struct withheld_modes {
	mode_t from_private; /* for an output that is known to hold command lines */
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

/* Opens an output that is a stream, for writing in pieces. Returns NULL on failure. */
FILE *output_open(struct output *output, struct error *error);

/* Fails if the stream leads to a file that has been removed since the start. */
int output_check_stream(const struct output *output, struct error *error);

/* These save to a new file what could not be written to @output. See rescue_file(). */
bool output_rescue(const struct output *output, const struct report *report, char **path);
int output_rescue_content(const struct output *output, struct file_content content, char **path);

/* The ending of a file that we name ourselves. */
const char *output_ending(const struct format *format);

/* Whether @fd is a regular file that has no name left. */
bool is_unlinked(int fd);
