// SPDX-License-Identifier: BSD-2-Clause
#include "format/input.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <zlib.h>

#include "base/gzip.h"
#include "base/io.h"

#define GZIP_MAGIC "\x1f\x8b"
#define GZIP_WINDOW_BITS (MAX_WBITS + 16)
#define HEAD_SIZE 4096

/* What lies behind input->file. */
struct stream {
	struct input *input;
	int fd;
	int err; /* set once a read has failed; @error then has the message */
	struct error error;
	char head[HEAD_SIZE + 1];
	size_t head_given; /* to input->file */
	u64 unpacked;
	z_stream zlib; /* next_in and avail_in track the unread part of @buffer, gzipped or not */
	u8 buffer[65536];
};

const char *input_name(const char *path)
{
	return strcmp(path, "-") ? path : "standard input";
}

/* Returns whether the buffer holds @needed bytes. A pipe may deliver them one by one. */
static bool fill(struct stream *stream, size_t needed)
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
			stream->err = error_from_errno(&stream->error, "cannot read %s",
						       stream->input->name);
		zlib->avail_in += max(size, 0);
		stream->input->size += max(size, 0);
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

static void unpack_some(struct stream *stream)
{
	z_stream *zlib = &stream->zlib;
	uInt room = zlib->avail_out;
	int result = inflate(zlib, Z_NO_FLUSH);

	stream->unpacked += room - zlib->avail_out;
	if (result == Z_STREAM_END) /* another gzip stream may follow, as after cat(1) */
		inflateReset(zlib);
	else if (result != Z_OK)
		stream->err = error_set(&stream->error, EBADMSG, "%s is a corrupt gzip file: %s",
					stream->input->name, zlib->msg ?: zError(result));
	if (stream->unpacked >
	    max(GZIP_ALWAYS_UNPACKED, (stream->input->size - zlib->avail_in) * GZIP_MAX_PACKING))
		stream->err = error_set(
			&stream->error, EFBIG,
			"%s unpacks to over %d times its size; if it is a profile, gunzip it first",
			stream->input->name, GZIP_MAX_PACKING);
}

/* Returns fewer than @size bytes only at the end of the input, or on failure. */
static size_t read_unpacked(struct stream *stream, char *bytes, uInt size)
{
	z_stream *zlib = &stream->zlib;

	zlib->next_out = (Bytef *)bytes;
	zlib->avail_out = size;
	while (zlib->avail_out && !stream->err) {
		if (!fill(stream, 1)) {
			stream->input->is_cut = zlib->total_in;
			break;
		}
		if (stream->input->is_gzipped)
			unpack_some(stream);
		else
			copy_some(zlib);
	}
	return size - zlib->avail_out;
}

static ssize_t read_stream(void *cookie, char *bytes, size_t size)
{
	struct stream *stream = cookie;
	size_t done = min(size, stream->input->head_size - stream->head_given);

	memcpy(bytes, stream->head + stream->head_given, done);
	stream->head_given += done;
	if (!done && stream->input->head_size == HEAD_SIZE)
		done = read_unpacked(stream, bytes, min((u64)size, GiB));
	return stream->err ? -1 : (ssize_t)done;
}

static int open_stream(struct stream *stream, const char *path)
{
	struct input *input = stream->input;
	struct stat st = {};

	stream->fd = strcmp(path, "-") ? open(path, O_RDONLY | O_NOCTTY | O_CLOEXEC) :
					 fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0);
	if (stream->fd >= 0 && !fstat(stream->fd, &st))
		input->file =
			fopencookie(stream, "r", (cookie_io_functions_t){ .read = read_stream });
	if (!input->file || inflateInit2(&stream->zlib, GZIP_WINDOW_BITS) != Z_OK)
		return stream->err =
			       error_from_errno(&stream->error, "cannot read %s", input->name);
	input->mode = S_ISREG(st.st_mode) ? st.st_mode : ACCESSPERMS;
	input->is_gzipped = fill(stream, 2) && !memcmp(stream->buffer, GZIP_MAGIC, 2);
	input->head_size = read_unpacked(stream, stream->head, HEAD_SIZE);
	return stream->err;
}

int input_read(struct input *input, const char *path, unsigned int needs, struct profile *profile,
	       struct error *error)
{
	struct stream *stream __free = xcalloc(1, sizeof(*stream));
	int err;

	*input = (struct input){ .name = input_name(path), .needs = needs, .head = stream->head };
	profile->keeps_samples = needs & NEEDS_SAMPLES;
	stream->input = input;
	err = open_stream(stream, path);
	if (!err) {
		input->format = format_by_content(input->head, input->head_size);
		err = input->format->read(input, profile, error);
	}
	/* To the format, a failed read looks like the end of the file. */
	if (stream->err)
		*error = stream->error;
	if (input->file)
		fclose(input->file);
	inflateEnd(&stream->zlib);
	close_fd(&stream->fd);
	return stream->err ?: err;
}
