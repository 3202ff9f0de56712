/* SPDX-License-Identifier: BSD-2-Clause */
/* What is wrong with a file. Reading goes on, and only the first finding is kept for the user. */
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
