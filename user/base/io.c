// SPDX-License-Identifier: BSD-2-Clause
#include "base/io.h"

#include <fcntl.h>
#include <limits.h>
#include <linux/openat2.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>

/* A new descriptor has the lowest free number, so every number below @fd is in use. */
bool may_keep_fd(int fd)
{
	struct rlimit limit;

	if (getrlimit(RLIMIT_NOFILE, &limit) || (u64)fd + SPARE_FDS < limit.rlim_cur)
		return true;
	errno = EMFILE;
	return false;
}

int read_at(int fd, void *buffer, size_t size, u64 offset)
{
	for (size_t done = 0; done < size;) {
		ssize_t n = pread(fd, (char *)buffer + done, size - done, (off_t)(offset + done));

		if (n == 0)
			errno = ENODATA;
		if (n > 0)
			done += n;
		else if (errno != EINTR)
			return -1;
	}
	return 0;
}

ssize_t read_text(char *buffer, size_t size, const char *path_format, ...)
{
	int fd __close = -1;
	char path[PATH_MAX];
	va_list args;
	ssize_t length;

	va_start(args, path_format);
	vsnprintf(path, sizeof(path), path_format, args);
	va_end(args);

	buffer[0] = '\0';
	fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return -1;
	length = read(fd, buffer, size - 1);
	if (length >= 0)
		buffer[length] = '\0';
	return length;
}

long read_number(const char *path, long otherwise)
{
	char text[32], *end;
	long number;

	read_text(text, sizeof(text), "%s", path);
	number = strtol(text, &end, 10);
	return end == text ? otherwise : number;
}

int reopen_regular(int path_fd)
{
	struct stat st;
	char path[32];

	if (fstat(path_fd, &st))
		return -1;
	if (!S_ISREG(st.st_mode)) {
		errno = EINVAL;
		return -1;
	}
	/* Without O_NONBLOCK, the file's owner could make the open wait by holding a lease. */
	snprintf(path, sizeof(path), "/proc/self/fd/%d", path_fd);
	return open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
}

int open_path_in(int root_fd, const char *path)
{
	struct open_how how = {
		.flags = O_PATH | O_CLOEXEC,
		.resolve = root_fd == AT_FDCWD ? 0 : RESOLVE_IN_ROOT | RESOLVE_NO_MAGICLINKS,
	};

	return (int)syscall(SYS_openat2, root_fd, path, &how, sizeof(how));
}

int open_regular_in(int root_fd, const char *path)
{
	int path_fd __close = open_path_in(root_fd, path);

	return path_fd < 0 ? -1 : reopen_regular(path_fd);
}

pid_t fork_connected(int *fd)
{
	int ends[2];
	pid_t pid;

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
		return -1;
	pid = fork();
	if (pid >= 0)
		*fd = take_fd(&ends[!pid]);
	close_fd(&ends[0]);
	close_fd(&ends[1]);
	return pid;
}
