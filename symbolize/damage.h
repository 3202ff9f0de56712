/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Records that a file is corrupt. A parser notes the damage and reads on, and only the first
 * message is kept for the user.
 */
#pragma once

#include "base/error.h"

struct damage {
	bool found;
	struct error first;
};

#define damage_note(damage, ...)                                        \
	do {                                                            \
		if (!(damage)->found)                                   \
			error_format(&(damage)->first, 0, __VA_ARGS__); \
		(damage)->found = true;                                 \
	} while (0)
