// SPDX-License-Identifier: BSD-2-Clause
/*
 * reload MS A B MAPPINGS: call library A from first() and library B from second(), in turns of MS,
 * ten times over. Each is loaded where the other was, and a turn starts with a line of output.
 * SIGUSR1 cuts a turn short. Between turns the program maps itself MAPPINGS times.
 */
#include <dlfcn.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "libwork.h"
#include "workload.h"

static volatile sig_atomic_t interrupted;

static void interrupt(int signal)
{
	interrupted = signal;
}

INLINE void take_turn(const char *path, long us)
{
	static __typeof__(library_work) *previous;
	void *library = dlopen(path, RTLD_NOW);
	__typeof__(library_work) *work = library ? dlsym(library, "library_work") : NULL;

	if (!work)
		errx(1, "%s", dlerror());
	if (previous && work != previous)
		errx(1, "%s was loaded at another address", path);
	previous = work;
	interrupted = 0;
	dprintf(STDOUT_FILENO, "%s\n", path);
	for (long left = us; left > 0 && !interrupted; left -= 10000)
		work(10000);
	dlclose(library);
}

static FRAME void first(const char *path, long us)
{
	take_turn(path, us);
}

static FRAME void second(const char *path, long us)
{
	take_turn(path, us);
}

/* The address is far from the libraries, so these mappings say nothing about them. */
static FRAME void storm(int fd, long mappings)
{
	while (mappings--) {
		void *code = mmap((void *)0x40000000, 1, PROT_READ | PROT_EXEC, MAP_PRIVATE, fd, 0);

		if (code == MAP_FAILED || munmap(code, 1))
			err(1, "mmap");
	}
}

int main(int argc, char **argv)
{
	long us = duration_us(argc, argv), mappings = number_argument(argc, argv, 4);
	int self = open(argv[0], O_RDONLY);

	signal(SIGUSR1, interrupt);
	for (int round = 0; round < 10; round++) {
		first(argv[2], us);
		storm(self, mappings);
		second(argv[3], us);
	}
	return 0;
}
