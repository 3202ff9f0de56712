// SPDX-License-Identifier: BSD-2-Clause
/* For lli, which compiles it at run time. Counts for as many milliseconds as its argument says. */
#include <stdlib.h>
#include <time.h>

static volatile long total;

static __attribute__((noinline)) void add_up(long limit)
{
	for (long i = 0; i < limit; i++)
		total += i;
}

static __attribute__((noinline)) void repeat(long ms)
{
	for (clock_t end = clock() + ms * (CLOCKS_PER_SEC / 1000); clock() < end;)
		add_up(100000 + total % 2);
}

int main(int argc, char **argv)
{
	repeat(strtol(argv[argc - 1], NULL, 10));
	return 0;
}
