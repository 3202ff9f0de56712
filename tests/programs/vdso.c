// SPDX-License-Identifier: BSD-2-Clause
/* vdso MS: a loop over clock_gettime(), which the vDSO serves. */
#include "workload.h"

INLINE void read_clock(long us)
{
	for_cpu_time(us) for (int i = 0; i < 5000; i++) clock_us(CLOCK_MONOTONIC);
}

DEFINE_CHAIN(read_clock(us))

int main(int argc, char **argv)
{
	outer(duration_us(argc, argv));
	return 0;
}
