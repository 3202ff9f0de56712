// SPDX-License-Identifier: BSD-2-Clause
#include "format/input_stream.h"

#include <fcntl.h>
#include <string.h>

#include "base/alloc.h"
#include "base/gzip.h"
#include "base/io.h"

#define GZIP_MAGIC "\x1f\x8b"
#define GZIP_WINDOW_BITS (MAX_WBITS + 16)

/* Returns whether there are @needed bytes in the buffer. A pipe may give them one by one. */
static bool fill(struct input_stream *stream, size_t needed)
{
	z_stream *zlib = &stream->zlib;

	if (!zlib->avail_in)
		zlib->next_in = stream->buffer;
	while (zlib->avail_in < needed && !stream->err) {
		ssize_t size = read(stream->fd, stream->buffer + zlib->avail_in,
				    sizeof(stream->buffer) - zlib->avail_in);

		if (!size)
			break;
		if (size < 0 && errno != EINTR)
			stream->err =
				error_from_errno(&stream->error, "cannot read %s", stream->name);
		zlib->avail_in += max(size, 0);
		stream->size += max(size, 0);
	}
	return zlib->avail_in >= needed;
}

static void copy_some(z_stream *zlib)
{
	uInt size = min(zlib->avail_in, zlib->avail_out);

	zlib->next_out = mempcpy(zlib->next_out, zlib->next_in, size);
	zlib->avail_out -= size;
	zlib->next_in += size;
	zlib->avail_in -= size;
}

static void unpack_some(struct input_stream *stream)
{
	z_stream *zlib = &stream->zlib;
	uInt room = zlib->avail_out;
	int result = inflate(zlib, Z_NO_FLUSH);

	stream->unpacked += room - zlib->avail_out;
	if (result == Z_STREAM_END) /* cat(1) may have put another after it */
		inflateReset(zlib);
	else if (result != Z_OK)
		stream->err = error_set(&stream->error, EBADMSG, "%s is a corrupt gzip file: %s",
					stream->name, zlib->msg ?: zError(result));
	if (stream->unpacked >
	    max(GZIP_ALWAYS_UNPACKED, (stream->size - zlib->avail_in) * GZIP_MAX_PACKING))
		stream->err = error_set(
			&stream->error, EFBIG,
			"%s unpacks to over %d times its size; if it is a profile, gunzip it first",
			stream->name, GZIP_MAX_PACKING);
}

/* Gives less than @size only at the end, or on failure. */
static size_t read_unpacked(struct input_stream *stream, char *bytes, uInt size)
{
	z_stream *zlib = &stream->zlib;

	zlib->next_out = (Bytef *)bytes;
	zlib->avail_out = size;
	while (zlib->avail_out && !stream->err) {
		if (!fill(stream, 1)) {
			stream->is_cut = zlib->total_in;
			break;
		}
		if (stream->is_gzipped)
			unpack_some(stream);
		else
			copy_some(zlib);
	}
	return size - zlib->avail_out;
}

static ssize_t read_stream(void *cookie, char *bytes, size_t size)
{
	struct input_stream *stream = cookie;
	size_t done = min(size, stream->head_size - stream->head_given);

	memcpy(bytes, stream->head + stream->head_given, done);
	stream->head_given += done;
	if (!done && stream->head_size == INPUT_HEAD_SIZE)
		done = read_unpacked(stream, bytes, min((u64)size, GiB));
	return stream->err ? -1 : (ssize_t)done;
}

struct input_stream *input_stream_open(const char *path, const char *name)
{
	struct input_stream *stream = xcalloc(1, sizeof(*stream));

	stream->name = name;
	stream->fd = strcmp(path, "-") ? open(path, O_RDONLY | O_NOCTTY | O_CLOEXEC) :
					 fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0);
	if (stream->fd >= 0)
		stream->file =
			fopencookie(stream, "r", (cookie_io_functions_t){ .read = read_stream });
	if (!stream->file || inflateInit2(&stream->zlib, GZIP_WINDOW_BITS) != Z_OK)
		stream->err = error_from_errno(&stream->error, "cannot read %s", name);
	stream->is_gzipped = fill(stream, 2) && !memcmp(stream->buffer, GZIP_MAGIC, 2);
	stream->head_size = read_unpacked(stream, stream->head, INPUT_HEAD_SIZE);
	return stream;
}

void input_stream_close(struct input_stream *stream)
{
	if (stream->file)
		fclose(stream->file);
	inflateEnd(&stream->zlib);
	close_fd(&stream->fd);
	free(stream);
}
