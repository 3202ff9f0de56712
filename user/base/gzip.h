/* SPDX-License-Identifier: BSD-2-Clause */
/* Compression: a stream that writes gzip, and one call for data that is all in memory. */
#pragma once

#include <stdio.h>

#include "base/types.h"

/*
 * Folded text compresses 10 to 100 times, and a decompression bomb a thousand times. Beyond its
 * first GZIP_ALWAYS_UNPACKED bytes, a file that we read or write stays under GZIP_MAX_PACKING.
 */
#define GZIP_ALWAYS_UNPACKED (16 * MiB)
#define GZIP_MAX_PACKING 250

/* Returns a stream that compresses into @out and owns it. Returns NULL on failure or if @out is. */
FILE *gzip_open(FILE *out);

/*
 * Returns @bytes as one zlib stream (RFC 1950) of @packed_size bytes, for the caller to free.
 * @level is libdeflate's, and 0 stores the bytes as they are.
 */
u8 *zlib_compress(const void *bytes, size_t size, int level, size_t *packed_size);
