/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Finds the rows that differ only in the offsets of native frames. A run keeps offsets for a
 * recording, and its other outputs must not show one place in a program as several.
 *
 * Each function returns, by row, the first row that is like it. The caller frees the array.
 */
#pragma once

#include "profile/profile.h"

u32 *join_frames(const struct profile *profile);

/* Labels do not tell sites apart here either. Returns NULL if no frame has an offset. */
u32 *join_sites(const struct profile *profile);
