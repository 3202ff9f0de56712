// SPDX-License-Identifier: BSD-2-Clause
/* secret MS: main > outer > inner > spin, with $SECRET in inner's frame. Says when it is there. */
#include <stdio.h>

#include "workload.h"

INLINE void spin_over_secret(long us)
{
	char copy[256];

	snprintf(copy, sizeof(copy), "%s", getenv("SECRET") ?: "");
	printf("holding %s\n", copy);
	fflush(stdout);
	spin(us);
	__asm__ volatile("" : : "r"(copy) : "memory");
}

DEFINE_CHAIN(spin_over_secret(us))

int main(int argc, char **argv)
{
	outer(duration_us(argc, argv));
	return 0;
}
