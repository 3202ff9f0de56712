/* SPDX-License-Identifier: BSD-2-Clause */
/* Decodes HotSpot's streams of packed numbers. */
#pragma once

#include "base/cursor.h"

u32 hotspot_number(struct cursor *cursor, u32 release);

/* Returns the line of the bytecode at @index by a method's line table, or 0. */
u32 hotspot_line(struct cursor table, u32 release, u32 index);
