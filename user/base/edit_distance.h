/* SPDX-License-Identifier: BSD-2-Clause */
/* The distance between two words, for "did you mean". */
#pragma once

#include "base/types.h"

/*
 * How many bytes must be added, dropped, changed or swapped to turn @a into @b. Only the first 128
 * of each are compared.
 */
size_t edit_distance(const char *a, const char *b);
