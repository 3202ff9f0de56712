// SPDX-License-Identifier: BSD-2-Clause
#include "base/cursor.h"

#include <string.h>

void cursor_fail(struct cursor *cursor, const char *error)
{
	if (!cursor->error)
		cursor->error = error;
	cursor->end = cursor->position;
}

static u64 read_leb128(struct cursor *cursor, bool is_signed)
{
	u64 value = 0;

	for (unsigned int shift = 0;; shift += 7) {
		u8 byte = cursor_u8(cursor);

		/* The tenth byte holds bit 63, and otherwise only copies of the sign. */
		if (shift == 63 && byte && byte != (is_signed ? 0x7f : 1))
			cursor_fail(cursor, "a number is too large");
		if (cursor->error)
			return 0;
		value |= (u64)(byte & 0x7f) << shift;
		if (byte & 0x80)
			continue;
		if (is_signed && (byte & 0x40) && shift < 63)
			value |= ~0ULL << (shift + 7);
		return value;
	}
}

u64 cursor_uleb128(struct cursor *cursor)
{
	size_t left = cursor->data ? cursor_left(cursor) : 0;
	u64 value = 0;

	/* Up to nine bytes cannot overflow. */
	for (size_t i = 0; i < left && i < 9; i++) {
		u8 byte = cursor->data[cursor->position + i];

		value |= (u64)(byte & 0x7f) << 7 * i;
		if (byte < 0x80) {
			cursor->position += i + 1;
			return value;
		}
	}
	return read_leb128(cursor, false);
}

s64 cursor_sleb128(struct cursor *cursor)
{
	return (s64)read_leb128(cursor, true);
}

const char *cursor_string(struct cursor *cursor)
{
	size_t left = cursor_left(cursor);
	size_t length = left ? strnlen((const char *)cursor->data + cursor->position, left) : 0;
	const char *string = cursor_bytes(cursor, length + 1);

	return string ?: "";
}

struct cursor cursor_sub(struct cursor *cursor, u64 size)
{
	struct cursor sub = *cursor;

	cursor_bytes(cursor, size);
	sub.end = cursor->position;
	sub.error = cursor->error;
	return sub;
}

void cursor_seek(struct cursor *cursor, u64 position)
{
	if (position > cursor->end)
		cursor_fail(cursor, "an offset is out of range");
	if (!cursor->error)
		cursor->position = position;
}
