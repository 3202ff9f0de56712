// SPDX-License-Identifier: BSD-2-Clause
#include "base/gzip.h"

#include <errno.h>
#include <libdeflate.h>
#include <zlib.h>

#include "base/alloc.h"

#define LEVEL 5 /* level 6 saves up to 5% of a Firefox profile, and can take twice as long */
#define GZIP_WINDOW_BITS (MAX_WBITS + 16)
#define MEMORY_LEVEL 8
#define PIECE_SIZE (64 * KiB)

struct gzip {
	z_stream stream;
	FILE *out;
	int level;
	Bytef buffer[16384];
};

static bool compress_input(struct gzip *gzip, int flush)
{
	do {
		size_t size;

		gzip->stream.next_out = gzip->buffer;
		gzip->stream.avail_out = sizeof(gzip->buffer);
		deflate(&gzip->stream, flush);
		size = sizeof(gzip->buffer) - gzip->stream.avail_out;
		if (fwrite(gzip->buffer, 1, size, gzip->out) != size)
			return false;
	} while (!gzip->stream.avail_out);
	return true;
}

/*
 * Deep recursion compresses as well as a bomb does, and our own reader would refuse the file. So
 * while the ratio is too high, data is stored uncompressed.
 */
static bool choose_level(struct gzip *gzip)
{
	z_stream *stream = &gzip->stream;
	bool is_tight = stream->total_in > GZIP_ALWAYS_UNPACKED / 2 &&
			stream->total_in / (GZIP_MAX_PACKING / 2) > stream->total_out;
	int level = is_tight ? Z_NO_COMPRESSION : LEVEL;

	if (level == gzip->level)
		return true;
	if (!compress_input(gzip, Z_BLOCK))
		return false;
	gzip->level = level;
	deflateParams(stream, level, Z_DEFAULT_STRATEGY);
	return true;
}

static ssize_t write_gzip(void *cookie, const char *bytes, size_t size)
{
	struct gzip *gzip = cookie;

	for (size_t done = 0; done < size; done += PIECE_SIZE) {
		if (!choose_level(gzip))
			return 0;
		gzip->stream.next_in = (Bytef *)bytes + done;
		gzip->stream.avail_in = min((u64)size - done, (u64)PIECE_SIZE);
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
	gzip->level = LEVEL;
	if (deflateInit2(&gzip->stream, LEVEL, Z_DEFLATED, GZIP_WINDOW_BITS, MEMORY_LEVEL,
			 Z_DEFAULT_STRATEGY) == Z_OK)
		stream = fopencookie(gzip, "w", functions);
	if (!stream) {
		close_gzip(gzip);
		errno = ENOMEM;
	}
	return stream;
}

u8 *zlib_compress(const void *bytes, size_t size, int level, size_t *packed_size)
{
	struct libdeflate_compressor *deflater =
		checked_allocation(libdeflate_alloc_compressor(level));
	size_t room = libdeflate_zlib_compress_bound(deflater, size);
	u8 *packed = xmalloc(room);

	*packed_size = libdeflate_zlib_compress(deflater, bytes, size, packed, room);
	libdeflate_free_compressor(deflater);
	return packed;
}
