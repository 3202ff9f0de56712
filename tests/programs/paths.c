// SPDX-License-Identifier: BSD-2-Clause
/*
 * paths MS: spin for MS at the end of each of the 16,384 paths of 14 calls to zero() or one().
 * A path ends in even() or odd(), its parity, so a stack with a wrong frame gives itself away.
 */
#include "workload.h"

#define LEVELS 14
/* A hypervisor can hold the timer back for a whole visit, but hardly for all of a path's. */
#define VISITS 3

static long visit_us;

static void zero(unsigned int path, int level);
static void one(unsigned int path, int level);

static FRAME void even(void)
{
	spin(visit_us);
}

static FRAME void odd(void)
{
	spin(visit_us);
}

INLINE void follow(unsigned int path, int level)
{
	if (level == LEVELS)
		(__builtin_parity(path) ? odd : even)();
	else
		(path >> level & 1 ? one : zero)(path, level + 1);
}

static FRAME void zero(unsigned int path, int level)
{
	follow(path, level);
}

static FRAME void one(unsigned int path, int level)
{
	follow(path, level);
}

int main(int argc, char **argv)
{
	visit_us = duration_us(argc, argv) / VISITS;
	for (unsigned int i = 0; i < VISITS << LEVELS; i++)
		follow(i % (1 << LEVELS), 0);
	return 0;
}
