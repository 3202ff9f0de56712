// SPDX-License-Identifier: BSD-2-Clause
#include "base/sort.h"

#include <string.h>

#include "base/alloc.h"

#define KEY_BITS 32
#define DIGIT_BITS 8
#define NR_DIGITS (1U << DIGIT_BITS)

static u32 key_at(const char *items, size_t index, size_t size)
{
	u32 key;

	memcpy(&key, items + index * size, sizeof(key));
	return key;
}

/* One pass of a radix sort. It keeps the order of items whose digits are equal. */
static void radix_pass(char *to, const char *from, size_t count, size_t size, unsigned int shift)
{
	size_t next[NR_DIGITS + 1] = {};

	for (size_t i = 0; i < count; i++)
		next[(key_at(from, i, size) >> shift) % NR_DIGITS + 1]++;
	for (size_t digit = 1; digit < NR_DIGITS; digit++)
		next[digit] += next[digit - 1];
	for (size_t i = 0; i < count; i++)
		memcpy(to + next[(key_at(from, i, size) >> shift) % NR_DIGITS]++ * size,
		       from + i * size, size);
}

void sort_by_key(void *items, size_t count, size_t size,
		 int (*order)(const void *a, const void *b, void *context), void *context)
{
	char *spare __free = xreallocarray(NULL, count, size);

	for (unsigned int shift = 0; shift < KEY_BITS; shift += 2 * DIGIT_BITS) {
		radix_pass(spare, items, count, size, shift);
		radix_pass(items, spare, count, size, shift + DIGIT_BITS);
	}
	for (size_t first = 0, end = 1; first < count; first = end++) {
		while (end < count && key_at(items, end, size) == key_at(items, first, size))
			end++;
		if (end - first > 1)
			qsort_r((char *)items + first * size, end - first, size, order, context);
	}
}
