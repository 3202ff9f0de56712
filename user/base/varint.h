/* SPDX-License-Identifier: BSD-2-Clause */
/* Writes LEB128 numbers, and reads long runs of them. cursor.h reads single ones. */
#pragma once

#include "base/cursor.h"
#include "base/vec.h"

typedef VEC(u8) byte_list;

#define MAX_LEB128_SIZE 10

/* The index of the highest bit that is set, or 0 if none is. */
static inline u32 top_bit(u64 value)
{
	return 63 - __builtin_clzll(value | 1);
}

static inline void put_uleb128(byte_list *bytes, u64 value)
{
	u8 *end;

	vec_reserve(bytes, bytes->count + MAX_LEB128_SIZE);
	for (end = bytes->items + bytes->count; value >= 0x80; value >>= 7)
		*end++ = value | 0x80;
	*end++ = value;
	bytes->count = end - bytes->items;
}

/* Appends @count numbers. This is faster than put_uleb128() where their sizes vary at random. */
void put_uleb128s(byte_list *bytes, const u64 *values, size_t count);

/* Reads @count numbers, likewise. Those that come after the end of the data are 0. */
void read_uleb128s(struct cursor *cursor, u64 *values, size_t count);

/* Makes a difference of either sign a small number: 0, -1, 1, -2 become 0, 1, 2, 3. */
static inline u64 zigzag(u64 difference)
{
	return difference << 1 ^ -(difference >> 63);
}

static inline u64 unzigzag(u64 value)
{
	return value >> 1 ^ -(value & 1);
}
