/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * A unit's line table. A linker that discards a function leaves the function's sequence in the
 * table, at an address outside the code, from where a long one reaches into live code. Such
 * sequences are left out.
 */
#pragma once

#include "symbolize/dwarf/unit.h"
#include "symbolize/location.h"
#include "symbolize/range.h"

struct line_table;

/* Returns NULL if @unit has no line table that can be read. */
struct line_table *line_table_read(const struct dwarf_unit *unit, struct range code);
void line_table_free(struct line_table *table);
size_t line_table_memory(const struct line_table *table);

/*
 * Both set the file and the line of @frame, if the table has them. The paths last as long as the
 * table. @offset is from the start of the code.
 */
void line_table_describe(struct line_table *table, u32 file, u32 line, struct source_frame *frame);
void line_table_locate(struct line_table *table, u32 offset, struct source_frame *frame);
