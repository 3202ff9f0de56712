// SPDX-License-Identifier: BSD-2-Clause
/*
 * A dump is wanted of processes that are stuck, and some of those make a reader of their mappings
 * or files stuck too. So a child does the work, and if it comes to a halt we make do with /proc.
 */
#include "cli/dump.h"

#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "base/clock.h"
#include "base/io.h"
#include "cli/console.h"
#include "record/snapshot.h"
#include "report/dump.h"

/* It has come to a halt if it uses less than so much CPU time in so long. */
#define MIN_PROGRESS (30 * NSEC_PER_MSEC)
#define HALT_MSEC 3000

/* @out_fd takes the place of standard output, whose reader must not wait for one that is stuck. */
static int work(const struct options *options, int out_fd)
{
	int status = EXIT_SUCCESS;
	struct profile profile;
	snapshot threads = {};
	struct error error;

	prctl(PR_SET_PDEATHSIG, SIGKILL);
	dup2(out_fd, STDOUT_FILENO);
	profile_init(&profile);
	if (snapshot_take(&threads, &profile, &options->record, &error))
		status = console_fail(&error, EXIT_FAILURE);
	else
		write_dump(stdout, &threads, &profile, &options->view, options->json);
	vec_deinit(&threads);
	profile_deinit(&profile);
	return status;
}

/* Returns false if the worker has come to a halt before it wrote anything. */
static bool await_output(pid_t worker, int fd)
{
	struct pollfd output = { .fd = fd, .events = POLLIN };
	clockid_t clock;

	if (clock_getcpuclockid(worker, &clock))
		return true;
	for (u64 used = 0; !poll(&output, 1, HALT_MSEC); used = clock_ns(clock))
		if (clock_ns(clock) < used + MIN_PROGRESS)
			return false;
	return true;
}

static int relay(pid_t worker, int fd)
{
	char buffer[4096];
	ssize_t count;
	int status = 0;

	while ((count = read(fd, buffer, sizeof(buffer))) > 0)
		fwrite(buffer, 1, count, stdout);
	if (waitpid(worker, &status, 0) == worker && WIFEXITED(status))
		return WEXITSTATUS(status);
	console_say("the dump was cut short: %s", strsignal(WTERMSIG(status)));
	return EXIT_FAILURE;
}

static int glance(const struct options *options)
{
	struct view view = options->view;
	struct profile profile;
	snapshot threads = {};

	log_warning("the target's mappings or files cannot be read, as it is stuck in the kernel; "
		    "only kernel stacks are shown");
	view.frames = FRAMES_NATIVE;
	view.user_only = false;
	profile_init(&profile);
	snapshot_glance(&threads, &profile, &options->record);
	write_dump(stdout, &threads, &profile, &view, options->json);
	vec_deinit(&threads);
	profile_deinit(&profile);
	return EXIT_SUCCESS;
}

int run_dump(const struct options *options)
{
	int output __close = -1, ends[2];
	struct error error;
	pid_t worker;

	signal(SIGCHLD, SIG_DFL);
	if (pipe(ends) || (worker = fork()) < 0) {
		error_from_errno(&error, "cannot start a process");
		return console_fail(&error, EXIT_FAILURE);
	}
	output = ends[0];
	if (!worker)
		return work(options, ends[1]);
	close(ends[1]);
	if (await_output(worker, output))
		return relay(worker, output);
	kill(worker, SIGKILL);
	return glance(options);
}
