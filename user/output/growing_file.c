// SPDX-License-Identifier: BSD-2-Clause
#include "output/growing_file.h"

#include <sys/sendfile.h>

#include "base/io.h"

void growing_file_deinit(struct growing_file *file)
{
	close_fd(&file->fd);
	vec_deinit(&file->pending);
}

static ssize_t add_pending(void *cookie, const char *bytes, size_t size)
{
	struct growing_file *file = cookie;

	vec_append(&file->pending, bytes, size);
	return (ssize_t)size;
}

FILE *growing_file_stream(struct growing_file *file)
{
	FILE *stream = fopencookie(file, "w", (cookie_io_functions_t){ .write = add_pending });

	if (!stream)
		abort(); /* it fails only for want of memory */
	return stream;
}

/* NFS reports a full disk only on close(), so a duplicate of the descriptor is closed. */
static bool write_pending(int fd, const struct growing_file *file)
{
	int twin;

	for (size_t done = 0; done < file->pending.count;) {
		ssize_t written = pwrite(fd, file->pending.items + done, file->pending.count - done,
					 file->size + (off_t)done);

		if (written < 0)
			return false;
		done += written;
	}
	twin = dup(fd);
	return twin < 0 || !close(twin);
}

static void clear_pending(struct growing_file *file)
{
	file->size += (off_t)file->pending.count;
	file->pending.count = 0;
}

bool growing_file_flush(struct growing_file *file)
{
	int errnum;

	if (write_pending(file->fd, file)) {
		clear_pending(file);
		return true;
	}
	errnum = errno;
	if (!ftruncate(file->fd, file->size))
		errno = errnum;
	return false;
}

bool growing_file_is_damaged(const struct growing_file *file)
{
	struct stat st;

	return !fstat(file->fd, &st) && st.st_size != file->size;
}

static bool write_copy(int fd, const void *context)
{
	const struct growing_file *file = context;

	errno = ENODATA;
	for (off_t at = 0; at < file->size;)
		if (sendfile(fd, file->fd, &at, file->size - at) <= 0)
			return false;
	return write_pending(fd, file);
}

struct file_content growing_file_content(const struct growing_file *file)
{
	struct stat st;

	return (struct file_content){ write_copy, file,
				      PRIVATE_MODE & (fstat(file->fd, &st) ? ~0U : st.st_mode) };
}

bool growing_file_move(struct growing_file *file, int fd)
{
	if (fd < 0)
		return false;
	close_fd(&file->fd);
	file->fd = fd;
	clear_pending(file);
	return true;
}
