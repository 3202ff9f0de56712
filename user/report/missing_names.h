/* SPDX-License-Identifier: BSD-2-Clause */
/* How much of a profile is in code that has no names, and in which files. */
#pragma once

#include "report/view.h"

struct nameless_file {
	u32 module; /* NO_MODULE for generated code */
	u64 weight;
};

struct missing_names {
	VEC(struct nameless_file) files; /* the heaviest first */
	u64 weight;			 /* of them all */
	u64 total;			 /* of the profile, without idle threads */
};

/*
 * Counts the samples whose rows would get a function's name from symbols or a perf map. An
 * interpreter's unnamed code does not count where the view gives its time to a script's function.
 * Free @missing->files afterwards.
 */
void find_missing_names(struct missing_names *missing, const struct profile *profile,
			const struct view *view);
