/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Estimates when each part of a growing file was written, for a file without timestamps, such as a
 * perf map.
 *
 * The file's size is polled, and new bytes were written between two polls. One thread polls all
 * watched files. inotify wakes that thread right after a write, which bounds how late the write
 * was. Only a poll that finds no change bounds how early it was, so the thread also polls on a
 * timer, less often the longer a file has been quiet.
 */
#pragma once

#include <sys/stat.h>

#include "base/vec.h"

struct file_write {
	u64 earliest, latest; /* the write happened between these times */
	u64 size;	      /* of the file afterwards */
};

/* The watcher thread points to this structure, so it must not move while it is watched. */
struct file_growth {
	int dir_fd;
	const char *name;
	struct stat seen; /* at the last poll; zeroed if there was no such file */
	u64 poll_time;
	u64 change_time; /* when the file was last seen to change, or the watch began */
	bool is_watched;
	int inotify_watch;	       /* the watch descriptor, or 0 */
	VEC(struct file_write) writes; /* not yet taken, oldest first */
};

/* The file need not exist yet. @dir_fd and @name must outlive @growth. */
void file_growth_init(struct file_growth *growth, int dir_fd, const char *name);
void file_growth_deinit(struct file_growth *growth);

/* Starts polling. An unwatched file is polled only by file_growth_take(). */
void file_growth_watch(struct file_growth *growth);

/*
 * Returns the write that grew the file to @size bytes or more, and forgets that write and all
 * earlier ones.
 */
struct file_write file_growth_take(struct file_growth *growth, u64 size);
