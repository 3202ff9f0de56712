// SPDX-License-Identifier: BSD-2-Clause
/*
 * cpu_time PID: prints the process's CPU time in ns, which includes the threads that have ended.
 *
 * It is not a script, because a profiler under -a reacts to the start of an interpreter.
 */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/clock.h"

int main(int argc, char **argv)
{
	struct timespec time;
	clockid_t clock;

	if (argc != 2 || clock_getcpuclockid((pid_t)strtol(argv[1], NULL, 10), &clock) ||
	    clock_gettime(clock, &time))
		errx(1, "usage: cpu_time PID, of a process that is running");
	printf("%llu\n", timespec_ns(time));
	return 0;
}
