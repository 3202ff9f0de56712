// SPDX-License-Identifier: BSD-2-Clause
#include "output/safe_path.h"

#include <fcntl.h>
#include <limits.h>
#include <linux/magic.h>
#include <string.h>
#include <sys/vfs.h>

#include "base/alloc.h"
#include "base/io.h"
#include "output/sudo_user.h"

#define MAX_LINKS 40

bool is_trusted_owner(uid_t uid)
{
	struct sudo_user user;

	return !uid || uid == geteuid() || (find_sudo_user(&user) && uid == user.uid);
}

static bool is_planted(const struct stat *st)
{
	return (S_ISLNK(st->st_mode) || S_ISFIFO(st->st_mode)) && !is_trusted_owner(st->st_uid);
}

/*
 * Links in /proc are left to the kernel. Nobody can plant one there, and a link such as
 * /proc/PID/root does not lead where its text says.
 */
static bool is_in_proc(int fd)
{
	struct statfs fs;

	return !fstatfs(fd, &fs) && fs.f_type == PROC_SUPER_MAGIC;
}

static void enter(struct safe_path *place, int fd)
{
	close_fd(&place->folder_fd);
	place->folder_fd = fd;
}

/* Takes the first name of @path, and returns what follows it: nothing, or a slash and more. */
static const char *take_name(struct safe_path *place, const char *path)
{
	size_t length;

	path += strspn(path, "/");
	length = strcspn(path, "/");
	free(place->name);
	place->name = length ? xstrndup(path, length) : xstrdup(".");
	return path + length;
}

/*
 * Follows @path up to its end or its first symbolic link. At a link, sets @next to the path to
 * continue with. Returns -EPERM for a planted link or FIFO.
 */
static int follow(struct safe_path *place, const char *path, char **next)
{
	if (*path == '/' || place->folder_fd < 0)
		enter(place, open(*path == '/' ? "/" : ".", O_PATH | O_CLOEXEC));
	while (place->folder_fd >= 0) {
		char link[PATH_MAX] = "";
		int fd __close = -1;
		struct stat st;

		path = take_name(place, path);
		place->mode = 0;
		fd = openat(place->folder_fd, place->name,
			    O_PATH | O_CLOEXEC |
				    (*path && is_in_proc(place->folder_fd) ? 0 : O_NOFOLLOW));
		if (fd < 0 || fstat(fd, &st))
			return errno == ENOENT && !*path ? 0 : -errno;
		if (is_planted(&st))
			return -EPERM;
		place->mode = st.st_mode;
		if (readlinkat(fd, "", link, sizeof(link) - 1) > 0)
			*next = xasprintf("%s%s", link, path);
		if (*next || !*path)
			return 0;
		enter(place, take_fd(&fd));
	}
	return -errno;
}

int safe_path_find(struct safe_path *place, const char *path, struct error *error)
{
	char *rest __free = xstrdup(path);
	int err = 0;

	*place = (struct safe_path){ .folder_fd = -1 };
	for (int links = 0; rest && !err; links++) {
		char *next = NULL;

		err = links > MAX_LINKS ? -ELOOP : follow(place, rest, &next);
		free(rest);
		rest = next;
	}
	if (err) /* or the component that failed would be taken for the last */
		close_fd(&place->folder_fd);
	if (err == -EPERM)
		return error_set(
			error, EPERM,
			"cannot write %s: '%s' is another user's link or pipe; choose another name",
			path, place->name);
	return err ? error_set(error, -err, "cannot write %s: %s", path, strerror(-err)) : 0;
}

void safe_path_deinit(struct safe_path *place)
{
	close_fd(&place->folder_fd);
	free(place->name);
	place->name = NULL;
}
