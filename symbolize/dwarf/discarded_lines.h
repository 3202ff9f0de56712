/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * A linker that discards a function leaves the function's sequence in .debug_line, at address 0 or
 * another address outside the code. A long sequence reaches from there into the real code. libdw
 * sorts all rows of a unit together, and so would report the discarded lines for that code.
 */
#pragma once

#include "base/cursor.h"
#include "symbolize/range.h"

/*
 * Overwrites the sequences that do not start in @code with opcodes that make no rows. The line
 * table is at @offset of @section, which must be writable. Damage is left for libdw to report.
 */
void erase_discarded_lines(struct cursor section, u64 offset, struct range code);

/* Returns false for code that the linker discarded, which it marks with the address 0, 1 or -1. */
static inline bool is_live_code(struct range code, u64 address, u64 size)
{
	return address > 1 && range_holds(code, address, size);
}
