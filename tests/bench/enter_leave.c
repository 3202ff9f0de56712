// SPDX-License-Identifier: BSD-2-Clause
/* Prints the CPU time in nanoseconds of a call, in a recursion 16 deep: bare, and with a frame. */
#include <stdio.h>

#include "tests/programs/workload.h"
#include "user/include/bpfprof.h"

#define DEPTH 16
#define ROUNDS 1000000

static const struct bpfprof_code code = { "f", "f.x", 1 };

static FRAME void bare(int depth)
{
	if (depth > 1)
		bare(depth - 1);
	__asm__ volatile("");
}

static FRAME void listed(int depth)
{
	struct bpfprof_frame frame;

	bpfprof_enter(&frame, &code);
	if (depth > 1)
		listed(depth - 1);
	bpfprof_leave(&frame);
}

static double time_call(void (*function)(int))
{
	long long start = cpu_us();

	for (int i = 0; i < ROUNDS; i++)
		function(DEPTH);
	return (double)(cpu_us() - start) * 1000 / ROUNDS / DEPTH;
}

int main(void)
{
	printf("%.3f %.3f\n", time_call(bare), time_call(listed));
	return 0;
}
