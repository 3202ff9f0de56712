/* SPDX-License-Identifier: BSD-2-Clause */
/* The paths of source files, as a compiler recorded them. Nothing here looks at the disk. */
#pragma once

/*
 * Returns @file, prefixed with @build_dir if it is relative, and with "." and ".." resolved. The
 * caller frees the result.
 */
char *source_path(const char *build_dir, const char *file);

/* Returns the tail of a source_path() that is the same wherever the program was built. */
const char *short_source_path(const char *build_dir, const char *path);
