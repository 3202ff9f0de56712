// SPDX-License-Identifier: BSD-2-Clause
/* recursion MS DEPTH: spin under exactly DEPTH frames of descend(). */
#include "workload.h"

static FRAME void descend(long depth, long us)
{
	if (depth > 1)
		descend(depth - 1, us);
	else
		spin(us);
}

int main(int argc, char **argv)
{
	descend(number_argument(argc, argv, 2), duration_us(argc, argv));
	return 0;
}
