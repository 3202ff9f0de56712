/* SPDX-License-Identifier: BSD-2-Clause */
/* Finds the name that a mistyped word was meant to be. */
#pragma once

#include "base/types.h"

/* Set @word, zero the rest, and offer each name. The first of equally good ones is kept. */
struct suggestion {
	const char *word;
	const char *name; /* NULL while none is close */
	size_t distance;
};

void suggestion_offer(struct suggestion *suggestion, const char *name);
