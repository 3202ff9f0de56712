// SPDX-License-Identifier: BSD-2-Clause
#include "output/new_file.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/random.h>

#include "base/alloc.h"
#include "base/io.h"
#include "output/sudo_user.h"

static int create_file(int folder_fd, const char *name, mode_t mode)
{
	int fd = openat(folder_fd, name, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, mode);
	struct sudo_user user;

	/* Some file systems have no owners, and the profile is worth having there too. */
	if (fd >= 0 && find_sudo_user(&user) && fchown(fd, user.uid, user.gid))
		errno = 0;
	return fd;
}

static char *temporary_name(void)
{
	u64 random = getpid();

	getentropy(&random, sizeof(random));
	return xasprintf(".bpfprof-%016llx", random);
}

bool can_create_beside(const struct safe_path *place)
{
	char *name __free = temporary_name();
	int fd __close = create_file(place->folder_fd, name, PRIVATE_MODE);

	return fd >= 0 && !unlinkat(place->folder_fd, name, 0);
}

/* If the old file's group cannot be kept, the new group gets no more than all other users. */
static void copy_permissions(int fd, const struct stat *old)
{
	mode_t mode = old->st_mode & ACCESSPERMS, of_others = (mode & S_IRWXO) << 3;

	if ((mode & S_IRWXG) != of_others && fchown(fd, -1, old->st_gid))
		mode &= ~S_IRWXG | of_others;
	fchmod(fd, mode);
}

/* Another user could plant a world-readable file, so such a file's mode can only restrict ours. */
static int create_beside(const struct safe_path *place, const char *name, mode_t mode)
{
	struct stat old;
	int fd;

	if (fstatat(place->folder_fd, place->name, &old, AT_SYMLINK_NOFOLLOW) ||
	    !S_ISREG(old.st_mode))
		return create_file(place->folder_fd, name, mode);
	if (!is_trusted_owner(old.st_uid))
		return create_file(place->folder_fd, name, mode & old.st_mode);
	fd = create_file(place->folder_fd, name, PRIVATE_MODE);
	if (fd >= 0)
		copy_permissions(fd, &old);
	return fd;
}

/* Some file systems, such as NFS, do not support RENAME_NOREPLACE. */
static int rename_to(const struct safe_path *place, const char *name, bool may_replace)
{
	int folder_fd = place->folder_fd;
	int result = renameat2(folder_fd, name, folder_fd, place->name,
			       may_replace ? 0 : RENAME_NOREPLACE);

	return result && errno == EINVAL ? renameat(folder_fd, name, folder_fd, place->name) :
					   result;
}

int put_file(const struct safe_path *place, bool may_replace, const struct file_content *content)
{
	char *name __free = temporary_name();
	int fd __close = create_beside(place, name, content->mode);
	int errnum;

	if (fd < 0)
		return -1;
	if (content->write(fd, content->context) && !rename_to(place, name, may_replace))
		return take_fd(&fd);
	errnum = errno;
	unlinkat(place->folder_fd, name, 0);
	errno = errnum;
	return -1;
}

char *dated_path(const char *folder, time_t time, const char *ending)
{
	for (;; time++) {
		char stamp[32], *path;
		struct stat st;

		strftime(stamp, sizeof(stamp), "%Y%m%dT%H%M%SZ", gmtime(&time));
		path = xasprintf("%sbpfprof-%s%s", folder, stamp, ending);
		if (lstat(path, &st))
			return path;
		free(path);
	}
}

/*
 * The intended file may have been in a private folder. These folders are public, so the mode is
 * 0600.
 */
int rescue_file(const char *ending, struct file_content content, char **path)
{
	static const char *const folders[] = { "", "/var/tmp/", "/tmp/" };

	content.mode &= PRIVATE_MODE;
	for (size_t i = 0; i < ARRAY_SIZE(folders); i++) {
		char *name = dated_path(folders[i], time(NULL), ending);
		int fd = create_file(AT_FDCWD, name, content.mode);

		if (fd >= 0 && content.write(fd, content.context)) {
			free(*path);
			*path = name;
			return fd;
		}
		if (fd >= 0)
			unlink(name);
		close_fd(&fd);
		free(name);
	}
	return -1;
}

static int make_folder_at(const struct safe_path *place)
{
	struct sudo_user user;

	if (mkdirat(place->folder_fd, place->name, 0700))
		return errno == EEXIST ? 0 : -1;
	if (find_sudo_user(&user) &&
	    fchownat(place->folder_fd, place->name, user.uid, user.gid, AT_SYMLINK_NOFOLLOW))
		errno = 0;
	return 0;
}

static int make_folder(const char *path, struct error *error)
{
	struct safe_path place;
	int err = safe_path_find(&place, path, error);

	if (!err && make_folder_at(&place))
		err = error_from_errno(error, "cannot make %s", path);
	safe_path_deinit(&place);
	return err;
}

int make_folders(const char *path, struct error *error)
{
	size_t end = 0;
	int err;

	do {
		char *part __free = NULL;

		end += strspn(path + end, "/");
		end += strcspn(path + end, "/");
		part = xstrndup(path, end);
		err = make_folder(part, error);
	} while (!err && path[end]);
	return err;
}
