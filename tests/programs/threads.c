// SPDX-License-Identifier: BSD-2-Clause
/* threads MS COUNT: run COUNT threads of MS in turn, then print the CPU time used in all. */
#include <pthread.h>
#include <stdio.h>

#include "workload.h"

static FRAME void *worker(void *us)
{
	spin(*(long *)us);
	return NULL;
}

int main(int argc, char **argv)
{
	long us = duration_us(argc, argv);
	pthread_t thread;

	for (long left = number_argument(argc, argv, 2); left > 0; left--)
		if (pthread_create(&thread, NULL, worker, &us) || pthread_join(thread, NULL))
			errx(1, "cannot run a thread");
	printf("cpu_ms %lld\n", clock_us(CLOCK_PROCESS_CPUTIME_ID) / 1000);
	return 0;
}
