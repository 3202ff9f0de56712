// SPDX-License-Identifier: BSD-2-Clause
/*
 * A number of up to four bytes is handled as one little-endian word, so that no branch depends on
 * its size.
 */
#include "base/varint.h"

#define MORE_BITS 0x80808080U /* each says that another byte follows */
#define WORD_LIMIT (1U << 28)

void put_uleb128s(byte_list *bytes, const u64 *values, size_t count)
{
	u8 *end;

	vec_reserve(bytes, bytes->count + count * MAX_LEB128_SIZE);
	end = bytes->items + bytes->count;
	for (size_t i = 0; i < count; i++) {
		u32 word = values[i], last_byte;

		if (values[i] >= WORD_LIMIT) {
			bytes->count = end - bytes->items;
			put_uleb128(bytes, values[i]);
			end = bytes->items + bytes->count;
			continue;
		}
		word = (word & 0x3fff) | (word & 0xfffc000) << 2;
		word = (word & 0x7f007f) | (word & 0x3f803f80) << 1;
		last_byte = top_bit(word) / 8;
		word |= MORE_BITS & ((1U << 8 * last_byte) - 1);
		memcpy(end, &word, sizeof(word));
		end += last_byte + 1;
	}
	bytes->count = end - bytes->items;
}

/* Reads short numbers while a whole word is left, and returns how many. */
static size_t read_words(struct cursor *cursor, u64 *values, size_t count)
{
	const u8 *at = cursor->data + cursor->position;
	size_t i;

	count = min(count, cursor_left(cursor) / sizeof(u32));
	for (i = 0; i < count; i++) {
		u32 word, ends;

		memcpy(&word, at, sizeof(word));
		ends = ~word & MORE_BITS;
		if (!ends)
			break;
		at += (u32)__builtin_ctz(ends) / 8 + 1;
		word &= ends ^ (ends - 1);
		word = (word & 0x7f007f) | (word & 0x7f007f00) >> 1;
		values[i] = (word & 0x3fff) | (word & 0x3fff0000) >> 2;
	}
	cursor->position = at - cursor->data;
	return i;
}

void read_uleb128s(struct cursor *cursor, u64 *values, size_t count)
{
	size_t i = 0;

	while (i < count && cursor_left(cursor)) {
		i += read_words(cursor, values + i, count - i);
		if (i < count && cursor_left(cursor))
			values[i++] = cursor_uleb128(cursor);
	}
	memset(values + i, 0, (count - i) * sizeof(*values));
}
