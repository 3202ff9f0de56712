/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * How the path of a script is spelled. That is its short form, unless another file of the profile
 * has the same short form. Then both get as many more folders as it takes to tell them apart.
 */
#pragma once

#include "base/u64map.h"
#include "profile/profile.h"

/* With a zeroed spelling, every path has its short form. */
struct spelling {
	struct u64map ambiguous; /* hashes of the path endings that several files share */
};

void spelling_deinit(struct spelling *spelling);

/*
 * Tells the files of @profile apart, and returns whether that has changed any spelling. The files
 * of an earlier call are not compared with these, since they may be the same files in another
 * release.
 */
bool spelling_add_files(struct spelling *spelling, const struct profile *profile);

/* Returns a suffix of the frame's path, or "". It is valid as long as @profile is. */
const char *spelling_of_file(const struct spelling *spelling, const struct profile *profile,
			     const struct frame *frame);
