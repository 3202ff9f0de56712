/* SPDX-License-Identifier: BSD-2-Clause */
/* Writes LEB128 numbers. cursor.h reads them. */
#pragma once

#include "base/vec.h"

typedef VEC(u8) byte_list;

static inline void put_uleb128(byte_list *bytes, u64 value)
{
	vec_reserve(bytes, bytes->count + 10);
	for (; value >= 0x80; value >>= 7)
		bytes->items[bytes->count++] = value | 0x80;
	bytes->items[bytes->count++] = value;
}

/* Makes a difference of either sign a small number: 0, -1, 1, -2 become 0, 1, 2, 3. */
static inline u64 zigzag(u64 difference)
{
	return difference << 1 ^ -(difference >> 63);
}

static inline u64 unzigzag(u64 value)
{
	return value >> 1 ^ -(value & 1);
}
