/* SPDX-License-Identifier: BSD-2-Clause */
/* Keeps what has been read from files within bounds. */
#pragma once

#include "process/process.h"

/*
 * Closes the files that nobody has mapped for a while. Then, for as long as tables and symbols take
 * more than @limit bytes, drops those of the file that was used longest ago. They are read again
 * when a stack needs them.
 */
void evict_files(struct process_table *processes, u64 limit, u64 now);
