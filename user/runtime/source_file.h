/* SPDX-License-Identifier: BSD-2-Clause */
/* Opens the source of a script that a process runs. */
#pragma once

#include <sys/stat.h>

#include "base/types.h"

/*
 * Opens the absolute @path below @root_fd, and fills in @st. Returns -1 unless it is a regular file
 * that is as it was when the program started, at @program_start.
 */
int open_source_file(int root_fd, const char *path, u64 program_start, struct stat *st);
