// SPDX-License-Identifier: BSD-2-Clause
#include "report/tables/source_file.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/vfs.h>

#include "base/io.h"
#include "base/text.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* Files there pass for regular, but a read may block, or consume data that is meant for others. */
static bool is_made_by_kernel(const struct statfs *fs)
{
	return fs->f_type == PROC_SUPER_MAGIC || fs->f_type == SYSFS_MAGIC ||
	       fs->f_type == DEBUGFS_MAGIC || fs->f_type == TRACEFS_MAGIC ||
	       fs->f_type == SECURITYFS_MAGIC;
}

int open_source(const char *path)
{
	int path_fd __close = open(path, O_PATH | O_CLOEXEC);
	struct statfs fs;

	if (path_fd < 0 || fstatfs(path_fd, &fs))
		return -1;
	if (!is_made_by_kernel(&fs))
		return reopen_regular(path_fd);
	errno = EINVAL;
	return -1;
}

int source_file_init(struct source_file *file, const char *path, const struct view *view)
{
	int fd __close = (view->open_source ?: open_source)(path);
	char *text __free = NULL;
	struct stat st;

	*file = (struct source_file){ .number = 1 };
	if (fd < 0 || fstat(fd, &st))
		return errno;
	if ((u64)st.st_size > MAX_SOURCE_SIZE)
		return EFBIG;
	text = xcalloc(st.st_size + 1, 1);
	if (read_at(fd, text, st.st_size, 0))
		return errno;
	if (strlen(text) != (size_t)st.st_size)
		return EILSEQ;
	file->modified = (u64)st.st_mtim.tv_sec * 1000000 + st.st_mtim.tv_nsec / 1000;
	file->text = text;
	file->rest = text + (has_prefix(text, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0);
	text = NULL;
	return 0;
}

void source_file_deinit(struct source_file *file)
{
	free(file->text);
}

const char *source_problem(int errnum)
{
	switch (errnum) {
	case EINVAL:
		return "it is not a regular file";
	case EFBIG:
		return "it is larger than 32 MiB";
	case EILSEQ:
		return "it is not text";
	default:
		return strerror(errnum);
	}
}

const char *source_line(struct source_file *file, u32 number, size_t *length)
{
	if (!file->text)
		return NULL;
	for (; *file->rest && file->number < number; file->number++) {
		file->rest = strchrnul(file->rest, '\n');
		file->rest += !!*file->rest;
	}
	*length = strcspn(file->rest, "\n");
	while (*length && strchr(" \t\r\f", file->rest[*length - 1]))
		--*length;
	return *file->rest ? file->rest : NULL;
}
