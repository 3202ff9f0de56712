// SPDX-License-Identifier: BSD-2-Clause
#include "process/find_file.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <limits.h>
#include <linux/fs.h>
#include <linux/magic.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/vfs.h>

#include "base/clock.h"
#include "base/io.h"
#include "base/text.h"
#include "symbolize/perf_map.h"

char *mapped_path(const struct mapping_report *report)
{
	static const char deleted[] = " (deleted)";
	size_t length = strlen(report->path);

	return xstrndup(report->path,
			has_suffix(report->path, deleted) ? length - strlen(deleted) : length);
}

static int open_proc_link(const char *link)
{
	int path_fd __close = open(link, O_PATH | O_CLOEXEC);

	return path_fd < 0 ? -1 : reopen_regular(path_fd);
}

/* Reaches any file, but needs CAP_SYS_ADMIN or CAP_CHECKPOINT_RESTORE, and an unsplit mapping. */
static int open_by_address(const struct mapping_report *report)
{
	char link[80];

	snprintf(link, sizeof(link), "/proc/%u/map_files/%llx-%llx", report->tid, report->start,
		 report->end);
	return open_proc_link(link);
}

int open_root(u32 tid)
{
	char *root __free = xasprintf("/proc/%u/root", tid);

	return open(root, O_PATH | O_DIRECTORY | O_CLOEXEC);
}

int open_foreign_root(u32 tid)
{
	int fd __close = open_root(tid);
	struct statx its, ours;

	if (statx(fd, "", AT_EMPTY_PATH, STATX_INO | STATX_MNT_ID, &its) ||
	    statx(AT_FDCWD, "/", 0, STATX_INO | STATX_MNT_ID, &ours))
		return -1;
	return its.stx_mnt_id == ours.stx_mnt_id && its.stx_ino == ours.stx_ino ? -1 : take_fd(&fd);
}

static int open_in_its_root(const struct mapping_report *report)
{
	int root_fd __close = open_root(report->tid);

	return root_fd < 0 ? -1 : open_regular_in(root_fd, report->path);
}

static int open_executable(const struct mapping_report *report)
{
	char *link __free = xasprintf("/proc/%u/exe", report->tid);

	return open_proc_link(link);
}

/* The last resort, for a process that has gone. */
static int open_in_our_root(const struct mapping_report *report)
{
	return open_regular_in(AT_FDCWD, report->path);
}

static bool has_reported_name(int fd, const struct mapping_report *report)
{
	char *link __free = xasprintf("/proc/self/fd/%d", fd);
	char path[PATH_MAX] = "";

	return readlink(link, path, sizeof(path) - 1) > 0 &&
	       has_prefix(base_name(path), base_name(report->path));
}

static bool is_reported_inode(int fd, const struct stat *st, const struct mapping_report *report,
			      bool by_address)
{
	u64 generation = 0;
	struct statfs fs;

	/* An inode number is reused as soon as its file is gone; its generation is not. */
	if (st->st_dev == report->device && st->st_ino == report->inode)
		return !report->generation || ioctl(fd, FS_IOC_GETVERSION, &generation) ||
		       (u32)generation == (u32)report->generation;

	/*
	 * On btrfs and overlayfs, stat() gives another device than the kernel reports for a
	 * mapping. For a file that overlayfs has copied up, it gives another inode too.
	 */
	if (fstatfs(fd, &fs))
		return false;
	if (st->st_ino == report->inode)
		return by_address || fs.f_type == BTRFS_SUPER_MAGIC ||
		       fs.f_type == OVERLAYFS_SUPER_MAGIC;
	return by_address && fs.f_type == OVERLAYFS_SUPER_MAGIC && has_reported_name(fd, report);
}

/* A time in the future is another machine's clock, not a write. */
static bool written_since(const struct stat *st, u64 time)
{
	u64 elapsed = now_ns() - time, now = clock_ns(CLOCK_REALTIME);

	return now - timespec_ns(st->st_mtim) < elapsed;
}

/* A JIT compiler maps its jitdump file first, and writes it afterwards. */
static bool is_meant_to_grow(const struct mapping_report *report)
{
	return !fnmatch("jit-*.dump*", base_name(report->path), 0);
}

int open_mapped_file(const struct mapping_report *report, struct stat *st)
{
	static int (*const ways[])(const struct mapping_report *) = {
		open_by_address,
		open_in_its_root,
		open_executable,
		open_in_our_root,
	};

	for (size_t i = 0; i < ARRAY_SIZE(ways); i++) {
		int fd __close = ways[i](report);

		if (fd < 0)
			continue;
		if (!fstat(fd, st) &&
		    is_reported_inode(fd, st, report, ways[i] == open_by_address) &&
		    (is_meant_to_grow(report) || !written_since(st, report->time)))
			return take_fd(&fd);
		errno = ESTALE;
	}
	return -1;
}

/* The folder is held open, since a container's is out of reach once its processes have gone. */
struct perf_map *open_perf_map(u32 pid)
{
	int root_fd __close = open_root(pid);
	int folder_fd __close = root_fd < 0 ? -1 : open_path_in(root_fd, "/tmp");
	struct task_status status;
	struct task_stat stat;
	struct perf_map *map;
	char name[32];

	if (folder_fd < 0 || !may_keep_fd(folder_fd) || !procfs_status(pid, &status) ||
	    !procfs_stat(pid, &stat))
		return NULL;
	snprintf(name, sizeof(name), "perf-%u.map", status.inner_pid);
	/* A map that is older than the process was left by an earlier one with the same ID. */
	map = perf_map_open(take_fd(&folder_fd), name, status.uid,
			    task_start_time(&stat) - FILE_TIME_SLACK);
	perf_map_watch(map);
	return map;
}
