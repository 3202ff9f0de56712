/* SPDX-License-Identifier: BSD-2-Clause */
/* The text of a file that a profile names. The profile may be anybody's, and so may the name. */
#pragma once

#include <errno.h>

#include "report/view.h"

#define MAX_SOURCE_SIZE (32 * MiB)

/* Opens a regular file of stored bytes, and never blocks. Returns -1 and sets errno on failure. */
int open_source(const char *path);

/* Read from its first line to its last. */
struct source_file {
	char *text;
	const char *rest; /* from the start of line @number */
	u32 number;
	u64 modified; /* in microseconds since 1970 */
};

/* Returns 0 or an errno, which is for source_problem(). */
int source_file_init(struct source_file *file, const char *path, const struct view *view);
void source_file_deinit(struct source_file *file);

const char *source_problem(int errnum);

/* Line @number without its ending, or NULL if there is none. Numbers must not go down. */
const char *source_line(struct source_file *file, u32 number, size_t *length);
