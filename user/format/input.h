/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Reads a profile from a file or a pipe, gzipped or not. The content decides which format reads it,
 * and the file's name does not matter.
 */
#pragma once

#include "format/format.h"

/* What messages call @path. "-" is standard input. */
const char *input_name(const char *path);

/*
 * Fills @profile, which is new, and @input. The timeline, labels and offsets are read only if
 * @needs has them. Returns -ENODATA for a file that is empty or has no stacks.
 */
int input_read(struct input *input, const char *path, unsigned int needs, struct profile *profile,
	       struct error *error);
