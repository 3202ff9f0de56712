/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * What a Python program's files add to the names of its functions. @path is looked up under
 * @root_fd, and only if it is absolute. What is found is cached, so these are for one thread.
 */
#pragma once

#include "base/types.h"

/* The end of @path, from its package or load-path root. */
const char *python_short_file(int root_fd, const char *path);

/*
 * The qualified name, to be freed, if the file defines @name at @line; or NULL. A file that has
 * been written or put in place since @program_start, on CLOCK_REALTIME, may not be what the program
 * runs, and gives NULL too.
 */
char *python_qualify(u64 program_start, int root_fd, const char *path, u32 line, const char *name);
