/* SPDX-License-Identifier: BSD-2-Clause */
/* Reads a recording or folded text, gzipped or not. Its content tells which, and not its name. */
#pragma once

#include <sys/types.h>

#include "base/error.h"
#include "profile/profile.h"

struct input_facts {
	u32 version; /* of a recording's format; 0 for folded text */
	u64 size;    /* in bytes, as it is stored */
	mode_t mode; /* of the file; for a pipe, every permission */
	bool is_gzipped;
	bool is_whole; /* or else it is a recording that is cut off */
};

/* For messages. "-" is standard input. */
const char *input_name(const char *path);

/* Fills a new profile, in which keeps_samples may be set. -ENODATA says that it has nothing. */
int input_read(const char *path, struct profile *profile, struct input_facts *facts,
	       struct error *error);
