/* SPDX-License-Identifier: BSD-2-Clause */
/* Reads folded text, ours or another tool's. */
#pragma once

#include "base/error.h"
#include "base/line_reader.h"
#include "profile/profile.h"

/*
 * Fills a new profile, in which each distinct stack is one sample. @name is for messages. If @in is
 * unpacked as it is read, @packed_size tells from how many bytes so far; otherwise it is NULL.
 */
int folded_read(FILE *in, enum encoding encoding, const u64 *packed_size, const char *name,
		struct profile *profile, struct error *error);
