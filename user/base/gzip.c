// SPDX-License-Identifier: BSD-2-Clause
#include "base/gzip.h"

#include <errno.h>
#include <zlib.h>

#include "base/alloc.h"

#define LEVEL 6
#define GZIP_WINDOW_BITS (MAX_WBITS + 16)
#define MEMORY_LEVEL 8

struct gzip {
	z_stream stream;
	FILE *out;
};

static bool compress_input(struct gzip *gzip, int flush)
{
	Bytef buffer[16384];

	do {
		size_t size;

		gzip->stream.next_out = buffer;
		gzip->stream.avail_out = sizeof(buffer);
		deflate(&gzip->stream, flush);
		size = sizeof(buffer) - gzip->stream.avail_out;
		if (fwrite(buffer, 1, size, gzip->out) != size)
			return false;
	} while (!gzip->stream.avail_out);
	return true;
}

static ssize_t write_gzip(void *cookie, const char *bytes, size_t size)
{
	struct gzip *gzip = cookie;

	for (size_t done = 0; done < size; done += GiB) {
		gzip->stream.next_in = (Bytef *)bytes + done;
		gzip->stream.avail_in = min((u64)size - done, GiB);
		if (!compress_input(gzip, Z_NO_FLUSH))
			return 0;
	}
	return (ssize_t)size;
}

static int close_gzip(void *cookie)
{
	struct gzip *gzip __free = cookie;
	int errnum = compress_input(gzip, Z_FINISH) ? 0 : errno;

	deflateEnd(&gzip->stream);
	if (fclose(gzip->out))
		return EOF;
	errno = errnum;
	return errnum ? EOF : 0;
}

FILE *gzip_open(FILE *out)
{
	cookie_io_functions_t functions = { .write = write_gzip, .close = close_gzip };
	struct gzip *gzip;
	FILE *stream = NULL;

	if (!out)
		return NULL;
	gzip = xcalloc(1, sizeof(*gzip));
	gzip->out = out;
	if (deflateInit2(&gzip->stream, LEVEL, Z_DEFLATED, GZIP_WINDOW_BITS, MEMORY_LEVEL,
			 Z_DEFAULT_STRATEGY) == Z_OK)
		stream = fopencookie(gzip, "w", functions);
	if (!stream) {
		close_gzip(gzip);
		errno = ENOMEM;
	}
	return stream;
}
