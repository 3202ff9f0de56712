// SPDX-License-Identifier: BSD-2-Clause
#include "runtime/hotspot/packed.h"

#include "bpf/runtime/hotspot/abi.h"

#define LONG_ENTRY 0xff

u32 hotspot_number(struct cursor *cursor, u32 release)
{
	u32 number = 0;

	for (u32 i = 0; i < HOTSPOT_MAX_NUMBER_SIZE; i++) {
		u32 byte = cursor_u8(cursor);

		number += (byte - HOTSPOT_BYTE_BIAS(release)) << HOTSPOT_BYTE_BITS * i;
		if (byte < HOTSPOT_MORE_BYTES)
			break;
	}
	return number;
}

/* The sign is in the lowest bit. */
static u32 signed_number(struct cursor *cursor, u32 release)
{
	u32 number = hotspot_number(cursor, release);

	return number >> 1 ^ -(number & 1);
}

/*
 * An entry has the changes of the index and of the line: in five and three bits, or else as two
 * numbers. A 0 ends the table. Entries come in any order. As in a Java stack trace, the first one
 * at @index wins, or else the last of the nearest before it.
 */
u32 hotspot_line(struct cursor table, u32 release, u32 index)
{
	u32 start = 0, line = 0, best_start = 0, best_line = 0;

	for (u8 entry = cursor_u8(&table); entry; entry = cursor_u8(&table)) {
		start += entry == LONG_ENTRY ? signed_number(&table, release) : entry >> 3;
		line += entry == LONG_ENTRY ? signed_number(&table, release) : entry & 7;
		if (table.error)
			break;
		if (start == index)
			return line;
		if (start < index && start >= best_start) {
			best_start = start;
			best_line = line;
		}
	}
	return table.error ? 0 : best_line;
}
