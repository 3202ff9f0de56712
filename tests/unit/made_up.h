/* SPDX-License-Identifier: BSD-2-Clause */
/* Profiles that come from seeded random numbers. */
#pragma once

#include "format/format.h"

/* Starts a timed profile of @period nanoseconds, with up to @nr_sites sites and no samples. */
void make_up_profile(struct profile *profile, u64 period, u32 nr_sites);

/* Adds samples at the profile's rate, with jitter, after those that it has. */
void make_up_samples(struct profile *profile, u64 count);

/* Reads @bytes as a file into the new @profile: in full detail if that keeps samples. */
int read_bytes(struct input *input, const void *bytes, size_t size, struct profile *profile,
	       struct error *error);

/* As folded text, to be freed. The second shows threads and lines. */
char *fold_with(const struct profile *profile, const struct view *view);
char *fold_profile(const struct profile *profile);
