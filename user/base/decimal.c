// SPDX-License-Identifier: BSD-2-Clause
#include "base/decimal.h"

char *put_long_decimal(char *to, u64 number)
{
	u32 groups[3], count = 0;

	for (; number >= EIGHT_DIGITS; number /= EIGHT_DIGITS)
		groups[count++] = number % EIGHT_DIGITS;
	to = put_digits(to, split_digits(number), 8);
	while (count) {
		u64 word = split_digits(groups[--count]) | ZERO_CHARACTERS;

		to = mempcpy(to, &word, sizeof(word));
	}
	return to;
}
