/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Reads a perf map: a file such as /tmp/perf-PID.map, to which a JIT compiler appends the names of
 * its code. A line is "START SIZE NAME", with both numbers in hexadecimal.
 *
 * A JIT compiler may reuse an address for another function, so a lookup also takes a time. Lines
 * have no timestamps. Instead we watch the file grow, and give each line the interval in which it
 * must have been written.
 */
#pragma once

#include <sys/types.h>

#include "symbolize/range.h"

/*
 * At any of these limits, the lines read so far are dropped. Dropping the newest instead would
 * leave stale names on reused addresses.
 */
#define PERF_MAP_MAX_SIZE (256 * MiB)
#define PERF_MAP_MAX_ENTRIES (1U << 21)
#define PERF_MAP_MAX_OVERLAPS (1U << 24)

#define PERF_MAP_MAX_LINE 4096 /* the rest of a longer line is ignored */

struct perf_map;

struct perf_map_line {
	struct range range;
	u64 earliest, latest; /* the line was written between these times */
	u32 name;	      /* offset into the map's string buffer */
};

/* The pointers are valid until the next perf_map_update(). */
struct perf_map_match {
	const struct perf_map_line *line; /* NULL if there is none */
	const char *name;
	bool is_ambiguous; /* a line with another name fits the time too */
};

/*
 * Opens the map @name in the directory @dir_fd, and takes ownership of @dir_fd. The file need not
 * exist yet, and nothing is read before the first perf_map_update(). The file is trusted only if it
 * is a regular file with one link, is owned by @owner or root, and was last written at or after
 * @not_before, in nanoseconds of CLOCK_REALTIME.
 */
struct perf_map *perf_map_open(int dir_fd, const char *name, uid_t owner, u64 not_before);

/*
 * Makes a background thread note when the file grows. Without this, lines are dated only by the
 * updates that read them.
 */
void perf_map_watch(struct perf_map *map);

/* @map may be NULL. */
void perf_map_close(struct perf_map *map);

/*
 * Reads the complete lines that were appended, or the whole file if it was rewritten. Returns true
 * if any name may have changed. An unchanged file costs one system call. If the file is deleted,
 * the lines already read stay in use.
 */
bool perf_map_update(struct perf_map *map);

/* Returns the lines that perf_map_update() has just read. Call this only if that returned true. */
const struct perf_map_line *perf_map_new_lines(const struct perf_map *map, size_t *count);

/* These return whether any line is known to have been written before, or after, @time. */
bool perf_map_has_lines_before(const struct perf_map *map, u64 time);
bool perf_map_has_lines_after(const struct perf_map *map, u64 time);

/* Finds the newest line that covers @address and had been written by @time. */
struct perf_map_match perf_map_find(const struct perf_map *map, u64 address, u64 time);

/* Finds the oldest line that covers @address and was written after @time. */
struct perf_map_match perf_map_find_next(const struct perf_map *map, u64 address, u64 time);
