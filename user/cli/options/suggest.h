/* SPDX-License-Identifier: BSD-2-Clause */
/* Finds the name that is closest to a mistyped word, for "did you mean". */
#pragma once

#include "base/types.h"

/* Set @word, zero the rest, and offer each name. Of equally close names, the first is kept. */
struct suggestion {
	const char *word;
	const char *name; /* NULL while none is close */
	size_t distance;
};

void suggestion_offer(struct suggestion *suggestion, const char *name);
