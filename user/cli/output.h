/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * A place to write a profile. It is checked before sampling starts. A regular file is written
 * beside its final name and then renamed, so a failure leaves what was there.
 */
#pragma once

#include <time.h>

#include "base/error.h"
#include "cli/place.h"
#include "report/format.h"

struct output {
	const char *name; /* for messages */
	const struct format *format;
	int stream_fd;	    /* standard output, a pipe or a device; -1 for a regular file */
	struct place place; /* of a regular file */
	bool is_gzipped;
};

/* What is written: a profile, or with @before, how it differs from that. */
struct report {
	const struct profile *profile;
	const struct profile *before;
	const struct view *view;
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

/* For what is written bit by bit: puts an empty file in place at once. NULL on failure. */
FILE *output_open(struct output *output, struct error *error);

/* Writes what @output could not take to a new file, and returns its path to be freed, or NULL. */
char *output_rescue(const struct output *output, const struct report *report);

/*
 * A path of the form FOLDER/bpfprof-YYYYMMDDTHHMMSSZ.ENDING, to be freed. Names go by the second,
 * so one that is taken is followed by the next second's. @folder is empty, or ends with a slash.
 */
char *output_dated_path(const char *folder, time_t time, const struct format *format);

/* Makes a folder for outputs, unless there is one. */
int output_make_folder(const char *path, struct error *error);
