// SPDX-License-Identifier: BSD-2-Clause
/*
 * paths MS: spin for MS at the end of each of the 16,384 paths of 14 calls to zero() or one().
 * A path ends in even() or odd(), its parity, so a stack with a wrong frame gives itself away.
 * With an MS of 0, each path takes one page fault instead.
 */
#include <sys/mman.h>

#include "workload.h"

#define LEVELS 14
/* A hypervisor can hold the timer back for a whole visit, but hardly for all of a path's. */
#define VISITS 3

static long visit_us;
static char *page;

static FRAME void touch(void)
{
	*(volatile char *)page = 1;
}

INLINE void visit(void)
{
	if (visit_us) {
		spin(visit_us);
		return;
	}
	touch();
	madvise(page, 1, MADV_DONTNEED);
}

static void zero(unsigned int path, int level);
static void one(unsigned int path, int level);

static FRAME void even(void)
{
	visit();
}

static FRAME void odd(void)
{
	visit();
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
	page = mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	for (unsigned int i = 0; i < (visit_us ? VISITS : 1U) << LEVELS; i++)
		follow(i % (1 << LEVELS), 0);
	return 0;
}
