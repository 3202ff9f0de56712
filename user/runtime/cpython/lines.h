/* SPDX-License-Identifier: BSD-2-Clause */
/* Decodes the three kinds of table in which CPython's code objects have kept their lines. */
#pragma once

#include "base/cursor.h"

/*
 * The line of a frame at @position, as struct cpython_layout defines that, or 0 if it has none. A
 * frame that has not started is at @first_line.
 */
u32 cpython_line_at(u32 release, struct cursor table, u32 first_line, s32 position);
