// SPDX-License-Identifier: BSD-2-Clause
#include "runtime/source_file.h"

#include <fcntl.h>

#include "base/clock.h"
#include "base/io.h"
#include "process/procfs.h"

/* Uses ctime because, unlike mtime, it is not preserved by mv, tar or rsync. */
static bool has_changed_since(const struct stat *st, u64 time)
{
	return timespec_ns(st->st_ctim) > time + FILE_TIME_SLACK;
}

/*
 * A deployment may point a symbolic link such as "current" at other files, which are themselves
 * older than the program.
 */
static bool has_link_newer_than(int root_fd, const char *path, u64 time)
{
	char *folder __free = xstrdup(path);
	char *slash;

	while ((slash = strrchr(folder, '/'))) {
		int fd __close = -1;
		struct stat st;

		*slash = '\0';
		fd = open_path_in(root_fd, *folder ? folder : "/");
		if (!fstatat(fd, slash + 1, &st, AT_SYMLINK_NOFOLLOW) && S_ISLNK(st.st_mode) &&
		    has_changed_since(&st, time))
			return true;
	}
	return false;
}

int open_source_file(int root_fd, const char *path, u64 program_start, struct stat *st)
{
	int fd __close = path[0] == '/' ? open_regular_in(root_fd, path) : -1;

	if (fd < 0 || fstat(fd, st) || has_changed_since(st, program_start) ||
	    has_link_newer_than(root_fd, path, program_start))
		return -1;
	return take_fd(&fd);
}
