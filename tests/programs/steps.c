// SPDX-License-Identifier: BSD-2-Clause
/*
 * Usage: steps MS [thread]
 *
 * Takes 200 MiB in four steps, and gives it back in four, resting for MS before each and after the
 * last. For each rest it prints when it began and ended, in microseconds since 1970, and the MiB
 * that it held. With "thread", the main thread has exited by then.
 */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#define NR_STEPS 4
#define STEP_MIB 50

static long long now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_REALTIME, &time);
	return time.tv_sec * 1000000LL + time.tv_nsec / 1000;
}

static void rest(const char *msec, int steps)
{
	long long start = now();

	usleep(1000 * strtol(msec, NULL, 10));
	printf("rest %lld %lld %d\n", start, now(), steps * STEP_MIB);
}

static void *climb(void *msec)
{
	void *blocks[NR_STEPS];

	for (int i = 0; i < NR_STEPS; i++) {
		rest(msec, i);
		blocks[i] = mmap(NULL, STEP_MIB << 20, PROT_READ | PROT_WRITE,
				 MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
		if (blocks[i] == MAP_FAILED)
			exit(1);
	}
	for (int i = NR_STEPS; i--;) {
		rest(msec, i + 1);
		munmap(blocks[i], STEP_MIB << 20);
	}
	rest(msec, 0);
	exit(0);
}

int main(int argc, char **argv)
{
	pthread_t thread;

	if (argc < 2)
		return 2;
	if (argc == 2)
		climb(argv[1]);
	if (pthread_create(&thread, NULL, climb, argv[1]))
		return 1;
	pthread_exit(NULL);
}
