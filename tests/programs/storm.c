// SPDX-License-Identifier: BSD-2-Clause
/* storm MS MODE COUNT: use MS of CPU time in all, with COUNT threads, programs or mappings. */
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "workload.h"

#define TURNS 4
#define PROGRAMS_AT_ONCE 16

DEFINE_CHAIN(spin(us))

static pthread_barrier_t turn;

static FRAME void *worker(void *us)
{
	for (int i = 0; i < TURNS; i++) {
		pthread_barrier_wait(&turn);
		outer(*(long *)us);
	}
	return NULL;
}

static void run_threads(long us, long count)
{
	pthread_t *threads = calloc(count, sizeof(*threads));
	long share = us / count / TURNS;
	pthread_attr_t small;

	pthread_attr_init(&small);
	pthread_attr_setstacksize(&small, 256 << 10);
	pthread_barrier_init(&turn, NULL, count);
	for (long i = 0; i < count; i++)
		if (!threads || pthread_create(&threads[i], &small, worker, &share))
			errx(1, "cannot start thread %ld", i);
	for (long i = 0; i < count; i++)
		pthread_join(threads[i], NULL);
	free(threads);
}

static void run_programs(const char *self, long us, long count)
{
	char share[32];

	snprintf(share, sizeof(share), "%f", (double)us / 1000 / (double)count);
	for (long i = 0; i < count; i++) {
		if (i >= PROGRAMS_AT_ONCE)
			wait(NULL);
		if (!fork())
			_exit(execl(self, self, share, "mappings", "0", NULL));
	}
	while (wait(NULL) > 0)
		;
}

/* Each is of the file's first page, so none is merged with its neighbour. */
static void map_code(const char *self, long count)
{
	int fd = open(self, O_RDONLY);

	for (long i = 0; i < count; i++)
		if (mmap(NULL, 1, PROT_READ | PROT_EXEC, MAP_PRIVATE, fd, 0) == MAP_FAILED)
			err(1, "cannot make mapping %ld", i);
	if (count)
		puts("ready");
	fflush(stdout);
}

int main(int argc, char **argv)
{
	long us = duration_us(argc, argv), count = number_argument(argc, argv, 3);

	if (mode_is(argc, argv, "threads")) {
		run_threads(us, count);
	} else if (mode_is(argc, argv, "programs")) {
		run_programs(argv[0], us, count);
	} else {
		map_code(argv[0], count);
		outer(us);
	}
	return 0;
}
