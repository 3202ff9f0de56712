/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Opens the file behind a mapping. A path does not identify a file: it may have been replaced or
 * deleted, or belong to another mount namespace. So several routes are tried, and whatever they
 * lead to is checked against the kernel's report.
 */
#pragma once

#include <sys/stat.h>

#include "process/procfs.h"

/* Returns a descriptor for reading and fills in @st, or returns -1 with errno set. */
int open_mapped_file(const struct mapping_report *report, struct stat *st);

/*
 * An O_PATH descriptor of a task's root, or -1. open_foreign_root() also gives -1 if that root is
 * ours.
 */
int open_root(u32 tid);
int open_foreign_root(u32 tid);

/* The report's path without the " (deleted)" that the kernel may have added. Free it. */
char *mapped_path(const struct mapping_report *report);

/* The process's /tmp/perf-PID.map, which need not exist yet. NULL if the process has gone. */
struct perf_map *open_perf_map(u32 pid);
