/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Reads little-endian binary data without ever leaving its bounds.
 *
 * The first failure sticks: it empties the cursor, and every later read gives 0 or "". So a parser
 * reads a whole record and checks once, and a loop that runs while bytes are left always ends.
 */
#pragma once

#include "base/types.h"

struct cursor {
	const u8 *data;
	size_t position;   /* an offset from @data; after an error, the offset of that error */
	size_t end;	   /* also an offset from @data */
	const char *error; /* what went wrong first, or NULL */
};

static inline struct cursor cursor_over(const void *data, size_t size)
{
	return (struct cursor){ .data = data, .end = size };
}

static inline size_t cursor_left(const struct cursor *cursor)
{
	return cursor->end - cursor->position;
}

/* Records an error. Parsers also call this for invalid data. @error must outlive the cursor. */
void cursor_fail(struct cursor *cursor, const char *error);

/* Consumes @size bytes and returns a pointer to them, or NULL if fewer are left. */
static inline const void *cursor_bytes(struct cursor *cursor, u64 size)
{
	if (size > cursor_left(cursor))
		cursor_fail(cursor, "the data ends too soon");
	if (cursor->error || !cursor->data)
		return NULL;
	cursor->position += size;
	return cursor->data + cursor->position - size;
}

/* An integer of @size bytes, from 1 to 8. */
static inline u64 cursor_unsigned(struct cursor *cursor, size_t size)
{
	const u8 *bytes = cursor_bytes(cursor, size);
	u64 value = 0;

	while (bytes && size)
		value = value << 8 | bytes[--size];
	return value;
}

static inline s64 cursor_signed(struct cursor *cursor, size_t size)
{
	size_t unused = 64 - 8 * size;

	return size ? (s64)(cursor_unsigned(cursor, size) << unused) >> unused : 0;
}

static inline u8 cursor_u8(struct cursor *cursor)
{
	return cursor_unsigned(cursor, 1);
}

static inline u16 cursor_u16(struct cursor *cursor)
{
	return cursor_unsigned(cursor, 2);
}

static inline u32 cursor_u32(struct cursor *cursor)
{
	return cursor_unsigned(cursor, 4);
}

static inline u64 cursor_u64(struct cursor *cursor)
{
	return cursor_unsigned(cursor, 8);
}

/* A number that does not fit in 64 bits, or takes more than ten bytes, is an error. */
u64 cursor_leb128(struct cursor *cursor, bool is_signed);

#define cursor_sleb128(cursor) ((s64)cursor_leb128(cursor, true))

/* Inline, since reading a recording is little else. */
static inline u64 cursor_uleb128(struct cursor *cursor)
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
	return cursor_leb128(cursor, false);
}

/* A string that ends with a NUL. It points into the data, and is never NULL. */
const char *cursor_string(struct cursor *cursor);

/*
 * Consumes @size bytes and returns a cursor over just those bytes, whose positions count from the
 * same origin. The new cursor inherits an error from @cursor, but not the other way round.
 */
struct cursor cursor_sub(struct cursor *cursor, u64 size);

/* Moves to @position, which may be the end. */
void cursor_seek(struct cursor *cursor, u64 position);
