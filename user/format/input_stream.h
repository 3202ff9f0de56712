/* SPDX-License-Identifier: BSD-2-Clause */
/* A file or a pipe, unpacked if it is gzipped, whose start can be looked at before it is read. */
#pragma once

#include <stdio.h>
#include <zlib.h>

#include "base/error.h"

#define INPUT_HEAD_SIZE 4096

struct input_stream {
	FILE *file;			/* gives the head too */
	char head[INPUT_HEAD_SIZE + 1]; /* ends with a NUL */
	size_t head_size;
	u64 size; /* of what has been read, as it is stored */
	bool is_gzipped;
	bool is_cut; /* the gzip data ended too soon */
	int err;     /* once a read has failed, and then @error says why */
	struct error error;
	const char *name;
	int fd;

	/* The rest is private. */
	size_t head_given;
	u64 unpacked;
	z_stream zlib; /* its input is what is left in @buffer, gzipped or not */
	u8 buffer[65536];
};

/* Never NULL: a failure is left in the stream. "-" is standard input. @name is for messages. */
struct input_stream *input_stream_open(const char *path, const char *name);
void input_stream_close(struct input_stream *stream);
