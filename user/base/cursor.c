// SPDX-License-Identifier: BSD-2-Clause
#include "base/cursor.h"

#include <string.h>

void cursor_fail(struct cursor *cursor, const char *error)
{
	if (!cursor->error)
		cursor->error = error;
	cursor->end = cursor->position;
}

u64 cursor_leb128(struct cursor *cursor, bool is_signed)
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
