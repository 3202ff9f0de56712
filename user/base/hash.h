/* SPDX-License-Identifier: BSD-2-Clause */
/* Hash functions for in-memory tables. Their values are never stored. */
#pragma once

#include <string.h>

#include "base/types.h"

/* Multiplies by 2^64 over the golden ratio, and folds the high half into the low. */
static inline u64 hash_u64(u64 value)
{
	unsigned __int128 product = (unsigned __int128)value * 0x9e3779b97f4a7c15ULL;

	return (u64)(product >> 64) ^ (u64)product;
}

static inline u64 hash_bytes(const void *data, size_t size)
{
	const u8 *bytes = data;
	u64 hash = hash_u64(size), word;

	for (; size >= sizeof(word); size -= sizeof(word), bytes += sizeof(word)) {
		memcpy(&word, bytes, sizeof(word));
		hash = hash_u64(hash ^ word);
	}
	/* NOLINTBEGIN(clang-analyzer-core.*): it reports the bytes of a wider field as unset */
	for (word = 0; size; size--)
		word = word << 8 | *bytes++;
	/* NOLINTEND(clang-analyzer-core.*) */
	return hash_u64(hash ^ word);
}
