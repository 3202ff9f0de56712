/* SPDX-License-Identifier: BSD-2-Clause */
/* Reads a recording, which may be anybody's. */
#pragma once

#include <stdio.h>

#include "base/error.h"
#include "format/recording/layout.h"

struct recording_facts {
	u32 version;
	u64 size;      /* of what was read, in bytes */
	bool is_whole; /* or else it is cut off, and its whole chunks were read */
};

/* Whether a file that starts with these bytes is, or was going to be, a recording. */
bool is_recording(const void *start, size_t size);

/* Fills a new profile, in which keeps_samples may be set. @name is for messages. */
int recording_read(FILE *in, const char *name, struct profile *profile,
		   struct recording_facts *facts, struct error *error);
