/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Writes numbers in decimal, for outputs that have several to each sample. Each function returns
 * the end of its text, adds no NUL, and may overwrite all of the DECIMAL_ROOM bytes at @to.
 */
#pragma once

#include <string.h>

#include "base/types.h"

#define DECIMAL_ROOM 31

#define EIGHT_DIGITS 100000000
#define ZERO_CHARACTERS 0x3030303030303030ULL

/*
 * Returns the 8 digits of @number in a byte each, the first in the lowest. Each step halves all
 * groups of digits at once, and divides by multiplying with a reciprocal.
 */
static inline u64 split_digits(u32 number)
{
	u64 fours = number / 10000 | (u64)(number % 10000) << 32;
	u64 high = (fours * 5243 >> 19) & 0x0000007f0000007f;
	u64 twos = high | (fours - high * 100) << 16;

	high = (twos * 103 >> 10) & 0x000f000f000f000f;
	return high | (twos - high * 10) << 8;
}

/* Writes the first @count of @digits, less any zeroes before the last of those. */
static inline char *put_digits(char *to, u64 digits, u32 count)
{
	u32 nr_zeroes = __builtin_ctzll(digits | 1ULL << 8 * (count - 1)) / 8;
	u64 word = (digits | ZERO_CHARACTERS) >> 8 * nr_zeroes;

	memcpy(to, &word, sizeof(word));
	return to + count - nr_zeroes;
}

/* For a number of more than 8 digits. */
char *put_long_decimal(char *to, u64 number);

static inline char *put_decimal(char *to, u64 number)
{
	return number < EIGHT_DIGITS ? put_digits(to, split_digits(number), 8) :
				       put_long_decimal(to, number);
}

/* Writes @number / 1000, with three decimals unless it is whole. */
static inline char *put_thousandths(char *to, u64 number)
{
	bool is_short = number < EIGHT_DIGITS;
	u64 digits = split_digits(is_short ? number : number % 1000);
	u32 decimals = digits >> 40, word = '.' | (decimals | (u32)ZERO_CHARACTERS) << 8;

	to = is_short ? put_digits(to, digits, 5) : put_decimal(to, number / 1000);
	memcpy(to, &word, sizeof(word));
	return to + (decimals ? sizeof(word) : 0);
}
