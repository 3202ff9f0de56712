// SPDX-License-Identifier: BSD-2-Clause
/* leaf MS: a function with no frame of its own, called 3:1 from two others. */
#include "workload.h"

static FRAME void leaf(void)
{
	count_to(30000);
}

static FRAME void often(void)
{
	leaf();
	leaf();
	leaf();
}

static FRAME void seldom(void)
{
	leaf();
}

int main(int argc, char **argv)
{
	for_cpu_time(duration_us(argc, argv))
	{
		for (int i = 0; i < 49; i++) {
			often();
			seldom();
		}
	}
	return 0;
}
