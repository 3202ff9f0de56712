/* SPDX-License-Identifier: BSD-2-Clause */
/* Keeps the memory for unwind tables and symbols within --memory-limit. */
#pragma once

#include "base/clock.h"
#include "process/process.h"

/*
 * Long enough for a build to run its compiler again, and short because an open file keeps its mount
 * busy.
 */
#define UNUSED_FILE_LIFETIME (10 * NSEC_PER_SEC)

/*
 * Closes the files that no process has mapped for a while. Then, while tables and symbols take more
 * than @limit bytes, drops those of the least recently used file. They are read again when a stack
 * needs them.
 */
void evict_files(struct process_table *processes, u64 limit, u64 now);
