/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Inflates zlib streams (RFC 1950 and 1951) piece by piece, and resumes at any place that it has
 * passed. Streams that follow each other count as one. Damage that still decodes shows only in
 * the checksum at the end of its stream.
 *
 * No library that a static build can link does this well: libdeflate inflates only whole streams,
 * and zlib takes three times as long.
 */
#pragma once

#include "base/types.h"

#define INFLATE_WINDOW (32 * KiB) /* how far back the output may refer */
#define INFLATE_SLACK 320	  /* how far past its limit the output may be written to */

struct inflater;

/* Copies input, and returns whether it could. It is never asked for bytes past the end. */
typedef bool inflater_read_fn(void *context, void *buffer, u64 offset, u64 size);

/* A place in the input, in bits. A zeroed place is the start. */
struct inflater_place {
	u64 block; /* the header of the block that @next is in */
	u64 next;
	u32 checksum; /* of the stream's output so far */
};

/* The caller frees the result with free(). @size is that of the input. */
struct inflater *inflater_new(inflater_read_fn *read, void *context, u64 size);
size_t inflater_memory(void);

struct inflater_place inflater_tell(const struct inflater *inflater);
void inflater_seek(struct inflater *inflater, struct inflater_place place);

/*
 * Appends to the output, which ends at @out, until that reaches @limit or a little further. The
 * bytes from @history to @out must be the output so far, or at least its last INFLATE_WINDOW.
 * Returns the new end, or NULL if the input is corrupt, unreadable or used up. Only a seek recovers
 * from that.
 */
u8 *inflater_run(struct inflater *inflater, const u8 *history, u8 *out, const u8 *limit);

/*
 * Returns whether the stream ends with the output so far, and matches its checksum. It needs the
 * same history and slack as inflater_run().
 */
bool inflater_finish(struct inflater *inflater, const u8 *history, u8 *out);
