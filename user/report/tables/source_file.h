/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Reads a source file that a profile names. The profile may come from anyone, and so may the path.
 */
#pragma once

#include <errno.h>

#include "report/view.h"

#define MAX_SOURCE_SIZE (32 * MiB)

/*
 * Opens a regular file outside /proc, /sys and the like. Never blocks. Returns -1 and sets errno.
 */
int open_source(const char *path);

/* A file's text, which is read from its first line to its last. */
struct source_file {
	char *text;
	const char *rest; /* from the start of line @number */
	u32 number;
	u64 modified; /* in microseconds since 1970 */
};

/* Returns 0, or a positive errno that source_problem() describes. */
int source_file_init(struct source_file *file, const char *path, const struct view *view);
void source_file_deinit(struct source_file *file);

const char *source_problem(int errnum);

/* Line @number without its ending, or NULL if there is none. Numbers must not go down. */
const char *source_line(struct source_file *file, u32 number, size_t *length);
