/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Opening the file behind a mapping. A path does not identify a file: it may have been replaced or
 * deleted, or belong to another mount namespace. So there are several ways to try, and whatever
 * they lead to is checked against the kernel's report.
 */
#pragma once

#include <sys/stat.h>

#include "process/procfs.h"

/* Returns a descriptor for reading and fills in @st, or returns -1 with errno set. */
int open_mapped_file(const struct mapping_report *report, struct stat *st);

/* The report's path without the " (deleted)" that the kernel may have added. Free it. */
char *mapped_path(const struct mapping_report *report);
