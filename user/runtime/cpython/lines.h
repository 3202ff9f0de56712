/* SPDX-License-Identifier: BSD-2-Clause */
/* Decodes the three formats of line table that CPython's code objects have used. */
#pragma once

#include "base/cursor.h"

/*
 * Returns the line of a frame at @position (see frame_position in struct cpython_layout), or 0 if
 * it has no line. A frame that has not started is at @first_line.
 */
u32 cpython_line_at(u32 release, struct cursor table, u32 first_line, s32 position);
