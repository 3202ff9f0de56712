// SPDX-License-Identifier: BSD-2-Clause
#include "base/inflate.h"

#include <libdeflate.h>

bool inflate_exactly(struct cursor stream, void *buffer, size_t size)
{
	struct libdeflate_decompressor *inflater = libdeflate_alloc_decompressor();
	bool done =
		inflater && !libdeflate_zlib_decompress(inflater, stream.data + stream.position,
							cursor_left(&stream), buffer, size, NULL);

	libdeflate_free_decompressor(inflater);
	return done;
}
