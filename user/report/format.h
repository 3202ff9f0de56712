/* SPDX-License-Identifier: BSD-2-Clause */
/* The formats that a profile can be written in. */
#pragma once

#include <stdio.h>

#include "report/view.h"

struct format {
	const char *name;
	const char *endings[3]; /* of file names, the usual one first; ends with NULL */
	/* Errors are left in @out. */
	void (*write)(FILE *out, const struct profile *profile, const struct view *view);
};

extern const struct format folded_format;

/* NULL if there is none. */
const struct format *format_by_name(const char *name);
const struct format *format_by_ending(const char *path);
