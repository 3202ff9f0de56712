// SPDX-License-Identifier: BSD-2-Clause
#include "runtime/cpython/lines.h"

#include "bpf/abi/sample.h"
#include "runtime/cpython/layout.h"

#define CODE_UNIT 2 /* bytes */
#define NO_LINE_3_10 (-128)

/* Bits 3 to 6 of an entry's first byte. Forms 0 to 9 stay on the same line. */
enum location_form {
	FORM_ONE_LINE = 10, /* forms 10, 11 and 12 advance by 0, 1 and 2 lines */
	FORM_NO_COLUMNS = 13,
	FORM_LONG,
	FORM_NONE,
};

/* 3.9: each pair of bytes is an offset delta and a line delta, to the start of a line. */
static u32 line_in_lnotab(struct cursor table, u32 line, u64 offset)
{
	for (u64 start = 0; cursor_left(&table); line += cursor_signed(&table, 1)) {
		start += cursor_u8(&table);
		if (start > offset)
			return line;
	}
	/* The last line lasts to the end of the code, unless the walker has cut the table. */
	return table.error || table.end >= MAX_CODE_PART ? 0 : line;
}

/* 3.10: each pair of bytes is the size of a run of instructions, and its line delta. */
static u32 line_in_runs(struct cursor table, u32 line, u64 offset)
{
	u64 end = 0;

	while (cursor_left(&table) >= 2) {
		u8 size = cursor_u8(&table);
		int step = cursor_signed(&table, 1);

		if (step != NO_LINE_3_10)
			line += step;
		if (end + size > offset)
			return step == NO_LINE_3_10 && end ? 0 : line;
		end += size;
	}
	return 0;
}

/*
 * Reads a signed varint: six bits a byte, lowest first, with bit 6 set if more bytes follow. Bit 0
 * of the value is the sign.
 */
static s32 read_step(struct cursor *table)
{
	u32 value = 0;

	for (int shift = 0; shift < 32; shift += 6) {
		u32 byte = cursor_u8(table);

		value |= (byte & 63) << shift;
		if (!(byte & 64))
			return value & 1 ? -(s32)(value >> 1) : (s32)(value >> 1);
	}
	cursor_fail(table, "a number is too long");
	return 0;
}

/*
 * From 3.11: an entry for each run of up to 8 code units. Only the first byte of an entry has the
 * top bit set.
 */
static u32 line_in_locations(struct cursor table, u32 first_line, u64 offset)
{
	bool has_started = false;
	u32 line = first_line;
	u64 end = 0;

	while (cursor_left(&table)) {
		u8 head = cursor_u8(&table), form = head >> 3 & 15;

		if (!(head & 128))
			continue;
		if (form == FORM_NO_COLUMNS || form == FORM_LONG)
			line += read_step(&table);
		else if (form >= FORM_ONE_LINE && form != FORM_NONE)
			line += form - FORM_ONE_LINE;
		/* The instructions that set up a frame have no line, or line 0 in a module. */
		has_started |= form != FORM_NONE && line;
		end += ((head & 7) + 1ULL) * CODE_UNIT;
		if (end > offset && !table.error)
			return !has_started ? first_line : form == FORM_NONE ? 0 : line;
	}
	return 0;
}

u32 cpython_line_at(u32 release, struct cursor table, u32 first_line, s32 position)
{
	s32 line;

	if (position < 0)
		line = position >= -CODE_UNIT ? first_line : 0;
	else if (release == PYTHON(9))
		line = line_in_lnotab(table, first_line, position);
	else if (release == PYTHON(10))
		line = line_in_runs(table, first_line, (u64)position * CODE_UNIT);
	else
		line = line_in_locations(table, first_line, position);
	return max(line, 0);
}
