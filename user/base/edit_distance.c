// SPDX-License-Identifier: BSD-2-Clause
#include "base/edit_distance.h"

#include <string.h>

size_t edit_distance(const char *a, const char *b)
{
	size_t rows[3][129], length_a = strnlen(a, 128), length_b = strnlen(b, 128);

	for (size_t j = 0; j <= length_b; j++)
		rows[0][j] = j;
	for (size_t i = 1; i <= length_a; i++) {
		size_t *row = rows[i % 3], *above = rows[(i - 1) % 3];

		row[0] = i;
		for (size_t j = 1; j <= length_b; j++) {
			size_t changed = above[j - 1] + (a[i - 1] != b[j - 1]);
			size_t shifted = min(above[j], row[j - 1]) + 1;

			row[j] = min(changed, shifted);
			if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
				row[j] = min(row[j], rows[(i - 2) % 3][j - 2] + 1);
		}
	}
	return rows[length_a % 3][length_b];
}
