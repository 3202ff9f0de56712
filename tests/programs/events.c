// SPDX-License-Identifier: BSD-2-Clause
/*
 * events COUNT page-faults|context-switches: cause COUNT of them, 3:1 from often() and seldom(),
 * and then spin, which causes next to none. Prints how many the kernel counted.
 */
#include <stdio.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "workload.h"

static FRAME void fault(void)
{
	static char page[65536] __attribute__((aligned(65536)));

	*(volatile char *)page = 1;
	madvise(page, sizeof(page), MADV_DONTNEED);
}

static FRAME void doze(void)
{
	usleep(50);
}

static FRAME void often(void (*cause)(void))
{
	for (int i = 0; i < 30; i++)
		cause();
}

static FRAME void seldom(void (*cause)(void))
{
	for (int i = 0; i < 10; i++)
		cause();
}

int main(int argc, char **argv)
{
	int faults = mode_is(argc, argv, "page-faults");
	struct rusage usage;

	for (long left = number_argument(argc, argv, 1); left > 0; left -= 40) {
		often(faults ? fault : doze);
		seldom(faults ? fault : doze);
	}
	spin(100000);
	getrusage(RUSAGE_SELF, &usage);
	printf("%ld\n", faults ? usage.ru_minflt : usage.ru_nvcsw + usage.ru_nivcsw);
	return 0;
}
