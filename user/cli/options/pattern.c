// SPDX-License-Identifier: BSD-2-Clause
/*
 * glibc's regcomp() can run out of memory, stack or time on a short pattern, such as "a" followed
 * by thirty "+". So a child process compiles each pattern first, under a limit on its CPU time.
 */
#include "cli/options/pattern.h"

#include <regex.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "base/clock.h"
#include "base/io.h"

#define MAX_COMPILE_MSEC 200

/* Writes a struct error to @fd, with an empty message if the pattern compiles. */
static bool compile_and_reply(const char *text, int fd)
{
	struct sigevent expiry = { .sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGKILL };
	struct itimerspec limit = { .it_value.tv_nsec = MAX_COMPILE_MSEC * NSEC_PER_MSEC };
	struct error reply = {};
	regex_t pattern;
	timer_t timer;
	int code;

	prctl(PR_SET_DUMPABLE, 0); /* a stack overflow leaves no core file */
	if (timer_create(CLOCK_PROCESS_CPUTIME_ID, &expiry, &timer) ||
	    timer_settime(timer, 0, &limit, NULL))
		error_format(&reply, errno, "cannot set a timer");
	else if ((code = regcomp(&pattern, text, REG_EXTENDED | REG_NOSUB)))
		regerror(code, &pattern, reply.message, sizeof(reply.message));
	return write(fd, &reply, sizeof(reply)) > 0;
}

int check_pattern(const char *text, struct error *error)
{
	int fd __close = -1;
	pid_t child;

	/* POSIX has no back-references in extended patterns, and glibc's can crash regexec(). */
	for (const char *at = text; (at = strchr(at, '\\')) && at[1]; at += 2)
		if (strchr("123456789", at[1]))
			return error_set(error, EINVAL, "back-references are not supported");
	child = fork_connected(&fd);
	if (child < 0)
		return error_from_errno(error, "cannot start a process");
	if (!child)
		_exit(!compile_and_reply(text, fd));
	waitpid(child, NULL, 0);
	if (read(fd, error, sizeof(*error)) != sizeof(*error))
		return error_set(error, EINVAL,
				 "too complex to compile in %d ms; use less repetition or nesting",
				 MAX_COMPILE_MSEC);
	return *error->message ? -EINVAL : 0;
}
