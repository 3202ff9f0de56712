// SPDX-License-Identifier: BSD-2-Clause
/*
 * periodic MS: be in brief() for the first millisecond of every ten on the wall clock, and in
 * rest() otherwise. A sampler at a round rate would see brief() always or never.
 */
#include "workload.h"

INLINE int is_brief(void)
{
	return clock_us(CLOCK_MONOTONIC) % 10000 < 1000;
}

static FRAME void brief(void)
{
	while (is_brief())
		count_to(1000);
}

static FRAME void rest(void)
{
	while (!is_brief())
		count_to(1000);
}

int main(int argc, char **argv)
{
	for_cpu_time(duration_us(argc, argv))
	{
		brief();
		rest();
	}
	return 0;
}
