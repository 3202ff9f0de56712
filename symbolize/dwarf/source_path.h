/* SPDX-License-Identifier: BSD-2-Clause */
/* The paths of source files, as a compiler recorded them. Nothing here looks at the disk. */
#pragma once

/* @file, completed by @build_dir if need be, without "." and "..". To be freed. */
char *source_path(const char *build_dir, const char *file);

/* The end of such a @path that is the same wherever the program was built. */
const char *short_source_path(const char *build_dir, const char *path);
