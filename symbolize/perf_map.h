/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The names that a JIT compiler gives its code, in a file such as /tmp/perf-PID.map that grows as
 * it runs. A line is "START SIZE NAME", with both numbers in hexadecimal.
 */
#pragma once

#include <sys/types.h>

#include "base/types.h"

/* Past either of these, the lines read so far are dropped: only the newest can be trusted. */
#define PERF_MAP_MAX_SIZE (256 * MiB)
#define PERF_MAP_MAX_ENTRIES (1U << 21)

#define PERF_MAP_MAX_LINE 4096 /* the rest of a longer line is ignored */

struct perf_map;

/*
 * The map @name in the folder @dir_fd, which is taken over. It need not exist yet, and nothing is
 * read before the first update. It is believed only if it is a regular file with one link, owned by
 * @owner or root, and last written after @not_before, in nanoseconds of CLOCK_REALTIME.
 */
struct perf_map *perf_map_open(int dir_fd, const char *name, uid_t owner, u64 not_before);

/* Takes NULL. */
void perf_map_close(struct perf_map *map);

/*
 * Reads the whole lines that were added, or all if the file was rewritten. True if any name may
 * have changed. It costs one system call if the file has not. A deleted file keeps its names.
 */
bool perf_map_update(struct perf_map *map);

/* From the last line that covers @address, or NULL. Valid until the next update. */
const char *perf_map_name(const struct perf_map *map, u64 address);
