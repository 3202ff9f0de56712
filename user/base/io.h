/* SPDX-License-Identifier: BSD-2-Clause */
/* Descriptors and bounded reads. Failures return -1 and set errno. */
#pragma once

#include <errno.h>
#include <sys/types.h>
#include <unistd.h>

#include "base/types.h"

static inline void close_fd(int *fd)
{
	int saved = errno;

	if (*fd >= 0)
		close(*fd);
	*fd = -1;
	errno = saved;
}

/* Marks a descriptor that is closed when it goes out of scope, unless take_fd() took it. */
#define __close __cleanup(close_fd)

static inline int take_fd(int *fd)
{
	int taken = *fd;

	*fd = -1;
	return taken;
}

/* Descriptors that long-lived files must leave free, for files that are opened briefly. */
#define SPARE_FDS 16

/* Whether keeping the newly opened @fd leaves SPARE_FDS free. If not, errno is EMFILE. */
bool may_keep_fd(int fd);

/* Reads exactly @size bytes. A file that ends first gives ENODATA. */
int read_at(int fd, void *buffer, size_t size, u64 offset);

/* Reads the start of a small file into @buffer, ends it with a NUL, and returns its length. */
ssize_t read_text(char *buffer, size_t size, const char *path_format, ...) __printf(3, 4);

/* The number that a file such as a sysctl holds, or @otherwise. */
long read_number(const char *path, long otherwise);

/*
 * Opens for reading what the O_PATH descriptor @path_fd refers to, if that is a regular file.
 * Opening a FIFO can block and opening a device can act on it, so the type is checked first.
 */
int reopen_regular(int path_fd);

/*
 * These open @path as if @root_fd were the root, so that no symbolic link leads out of it. AT_FDCWD
 * stands for our own root and working directory. open_path_in() returns an O_PATH descriptor, and
 * open_regular_in() opens a regular file for reading.
 */
int open_path_in(int root_fd, const char *path);
int open_regular_in(int root_fd, const char *path);

/*
 * Forks, and returns what fork() does. In the parent and in the child, @fd becomes one end of a
 * stream socket between the two, which is closed on exec. On failure @fd is unchanged.
 */
pid_t fork_connected(int *fd);
