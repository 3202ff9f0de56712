// SPDX-License-Identifier: BSD-2-Clause
/* noreturn MS: the return address in ends_in_call() is the first byte of neighbour(). */
#include "workload.h"

static FRAME __attribute__((noreturn)) void never_returns(long us)
{
	spin(us);
	exit(0);
}

static FRAME void ends_in_call(long us)
{
	never_returns(us);
}

static FRAME __attribute__((used)) void neighbour(void)
{
}

DEFINE_CHAIN(ends_in_call(us))

int main(int argc, char **argv)
{
	outer(duration_us(argc, argv));
	return 1;
}
