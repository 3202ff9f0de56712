/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * A place to write a profile. It is checked before sampling starts. A regular file is written
 * beside its final name and then renamed, so a failure leaves what was there.
 */
#pragma once

#include "base/error.h"
#include "report/format.h"

struct output {
	const char *name; /* for messages */
	const struct format *format;
	int stream_fd; /* standard output, a pipe or a device; -1 for a regular file */
	int folder_fd; /* for a regular file, and then @file is its name in there */
	char *file;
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

int output_write(struct output *output, const struct profile *profile, const struct view *view,
		 struct error *error);

/* Writes what @output could not take to a new file, and returns its path to be freed, or NULL. */
char *output_rescue(const struct output *output, const struct profile *profile,
		    const struct view *view);
