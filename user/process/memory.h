/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The one reader of other processes' memory in user space.
 *
 * A read can hang for ever: it takes the target's mmap lock, and may wait for a page of a FUSE
 * file. So each thread that reads has a worker thread, started on first use, that does the reading.
 * A worker that has not answered within a second is left behind, and reads of that process fail at
 * once until it has; it is then used again. Pages are cached, since waking the worker costs more
 * than copying a page.
 */
#pragma once

#include "base/types.h"

/* Whose memory to read, and how fresh it must be. */
struct memory {
	u32 pid;
	u64 since; /* a copy that was made at this time or later will do */
	u32 tid;   /* the thread to go through, as the leader may have ended; 0 for the leader */
	/* Fail at a page that the process has never touched. Reading it would allocate it. */
	bool touched_only;
	/*
	 * For a thread that reads much, and that can itself be left behind: it then does its own
	 * reading, and notes here when each read began. NULL for any other thread.
	 */
	u64 *watchdog;
};

static inline struct memory memory_of(u32 pid, u64 since)
{
	return (struct memory){ .pid = pid, .since = since };
}

/*
 * Reads all @size bytes, and returns the time at which the oldest of them was copied. Returns 0 if
 * any cannot be read.
 */
u64 memory_read(struct memory memory, void *buffer, size_t size, u64 address);

/*
 * Copies the pages of the @addresses into the cache, many to each waking of the worker. The cache
 * may keep only some, so this is just a hint. It is not for a thread with a watchdog.
 */
void memory_prefetch(struct memory memory, const u64 *addresses, size_t count);

/* The string at @address, cut to @max_length bytes, to be freed; or NULL. */
char *memory_read_string(struct memory memory, u64 address, size_t max_length);

/*
 * Called by another thread, for a reader with a watchdog. Returns true if that reader has been in
 * one read for a second. If the read ever ends, the reader then exits, and touches only the
 * watchdog.
 */
bool memory_abandon_reader(struct memory *memory);
