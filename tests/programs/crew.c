// SPDX-License-Identifier: BSD-2-Clause
/*
 * crew MS: spin in the main thread, in a thread named "second" and in a forked child. Prints
 * "ready TID" with the second thread's id once all three exist.
 */
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "workload.h"

static FRAME void main_job(long us)
{
	spin(us);
}

static FRAME void child_job(long us)
{
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	spin(us);
	_exit(0);
}

static FRAME void *thread_job(void *us)
{
	prctl(PR_SET_NAME, "second");
	dprintf(STDOUT_FILENO, "ready %d\n", gettid());
	spin(*(long *)us);
	return NULL;
}

int main(int argc, char **argv)
{
	long us = duration_us(argc, argv);
	pid_t child = fork();
	pthread_t thread;

	if (child == 0)
		child_job(us);
	if (child < 0 || pthread_create(&thread, NULL, thread_job, &us))
		errx(1, "cannot start the crew");
	main_job(us);
	pthread_join(thread, NULL);
	waitpid(child, NULL, 0);
	return 0;
}
