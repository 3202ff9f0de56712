/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Reads a profile from a file or a pipe, gzipped or not. The content decides which format reads it,
 * and the file's name does not matter.
 */
#pragma once

#include <stdio.h>
#include <sys/types.h>

#include "base/error.h"
#include "profile/profile.h"

struct input {
	const char *name;   /* for messages */
	unsigned int needs; /* enum format_needs: the reader may leave out all else */
	const struct format *format;
	u32 version; /* of the format, if its files state one; or 0 */
	u64 size;    /* the bytes read so far, before any unpacking */
	mode_t mode; /* of the file; a pipe has every permission */
	bool is_gzipped;
	bool is_cut; /* the gzip stream or the recording ends too soon */

	/* These are valid only while the format reads. */
	FILE *file;	  /* the unpacked content, from its first byte */
	const char *head; /* a copy of the first bytes, followed by a NUL */
	size_t head_size;
};

/* What messages call @path. "-" is standard input. */
const char *input_name(const char *path);

/*
 * Fills @profile, which is new, and @input. The timeline, labels and offsets are read only if
 * @needs has them. Returns -ENODATA for a file that is empty or has no stacks.
 */
int input_read(struct input *input, const char *path, unsigned int needs, struct profile *profile,
	       struct error *error);
