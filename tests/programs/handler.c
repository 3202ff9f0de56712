// SPDX-License-Identifier: BSD-2-Clause
/* handler MS same-stack|alternate-stack: spin in a signal handler that interrupts a leaf. */
#include <signal.h>
#include <sys/time.h>

#include "workload.h"

static volatile sig_atomic_t waiting;
static long handler_us;

static FRAME void handler(int signal)
{
	if (waiting)
		spin(handler_us);
	waiting = 0;
}

static FRAME void interrupted(void)
{
	for (waiting = 1; waiting;)
		;
}

DEFINE_CHAIN(handler_us = us; interrupted())

int main(int argc, char **argv)
{
	static char memory[256 * 1024];
	const stack_t stack = { .ss_sp = memory, .ss_size = sizeof(memory) };
	/* The timer repeats, since its first signal may come before interrupted() runs. */
	const struct itimerval timer = { .it_value.tv_usec = 500, .it_interval.tv_usec = 20000 };
	const struct sigaction action = {
		.sa_handler = handler,
		.sa_flags = mode_is(argc, argv, "alternate-stack") ? SA_ONSTACK : 0,
	};

	if (sigaltstack(&stack, NULL) || sigaction(SIGALRM, &action, NULL) ||
	    setitimer(ITIMER_REAL, &timer, NULL))
		err(1, "cannot set the signal up");
	outer(duration_us(argc, argv));
	return 0;
}
