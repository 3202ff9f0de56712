/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Improves the names of Python functions from the program's source files. @path is looked up under
 * @root_fd, and only if it is absolute. Results are cached without a lock, so only one thread may
 * call these functions.
 */
#pragma once

#include "runtime/runtime.h"

/* Returns the suffix of @path below its package or load-path root. */
const char *python_short_file(int root_fd, const char *path);

/*
 * Returns the qualified name, which the caller frees, or NULL unless the file defines @name at
 * @line. Also returns NULL if the file was written or put in place after @program_start, on
 * CLOCK_REALTIME, because it may not be the source that the program runs.
 */
char *python_qualify(u64 program_start, int root_fd, const char *path, u32 line, const char *name);

/* Gives @code its qualified name, if python_qualify() finds one. */
void python_qualify_code(struct code *code, int root_fd);
