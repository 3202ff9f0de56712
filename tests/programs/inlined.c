// SPDX-License-Identifier: BSD-2-Clause
/* inlined MS: main > outer > shell > core > spin, where shell and core are inlined. */
#include "workload.h"

INLINE void core(long us)
{
	spin(us); /* in core */
}

INLINE void shell(long us)
{
	core(us); /* in shell */
}

static FRAME void outer(long us)
{
	shell(us); /* in outer */
}

int main(int argc, char **argv)
{
	outer(duration_us(argc, argv)); /* in main */
	return 0;
}
