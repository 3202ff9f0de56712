// SPDX-License-Identifier: BSD-2-Clause
/*
 * Users dump processes that are stuck, and reading the mappings or files of such a process can
 * block for ever. So a child process does the work, and if the child stalls, a second child reports
 * only what /proc gives.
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
#include "report/text/dump.h"

/* The worker has stalled if it uses less than MIN_PROGRESS of CPU time in STALL_MSEC. */
#define MIN_PROGRESS (30 * NSEC_PER_MSEC)
#define STALL_MSEC 3000
#define EXIT_MSEC 1000

#define STALLED (-1) /* returned in place of an exit status */

static int dump_whole(const struct options *options, snapshot *threads, struct profile *profile)
{
	struct view view = options->view;
	struct error error;

	if (snapshot_take(threads, profile, &options->record, &error))
		return console_fail(&error, EXIT_FAILURE);
	spelling_add_files(&view.spelling, profile);
	write_dump(stdout, threads, profile, &view, options->json);
	spelling_deinit(&view.spelling);
	return EXIT_SUCCESS;
}

static int dump_from_procfs(const struct options *options, snapshot *threads,
			    struct profile *profile)
{
	struct view view = options->view;

	view.frames = FRAMES_NATIVE;
	view.user_only = false;
	snapshot_from_procfs(threads, profile, &options->record);
	write_dump(stdout, threads, profile, &view, options->json);
	return EXIT_SUCCESS;
}

typedef int dumper(const struct options *options, snapshot *threads, struct profile *profile);

/* The worker closes its streams itself, since a stuck thread would keep them open after _exit(). */
static void __attribute__((noreturn)) work(dumper *dump, const struct options *options, int out_fd)
{
	struct profile profile;
	snapshot threads = {};
	int status;

	prctl(PR_SET_PDEATHSIG, SIGKILL);
	dup2(out_fd, STDOUT_FILENO);
	close(out_fd);
	profile_init(&profile);
	status = dump(options, &threads, &profile);
	vec_deinit(&threads);
	profile_deinit(&profile);
	close(STDERR_FILENO);
	_exit(fclose(stdout) ? EXIT_FAILURE : status);
}

/* Returns false if the worker stalls before it has written anything. */
static bool await_output(pid_t worker, int fd)
{
	struct pollfd output = { .fd = fd, .events = POLLIN };
	clockid_t clock;

	if (clock_getcpuclockid(worker, &clock))
		return true;
	for (u64 used = 0; !poll(&output, 1, STALL_MSEC); used = clock_ns(clock))
		if (clock_ns(clock) < used + MIN_PROGRESS)
			return false;
	return true;
}

static int relay(pid_t worker, int fd)
{
	bool has_output = false;
	char buffer[4096];
	int status = 0;
	ssize_t count;

	while ((count = read(fd, buffer, sizeof(buffer))) > 0)
		has_output |= fwrite(buffer, 1, count, stdout) > 0;
	for (int waited = 0; !waitpid(worker, &status, WNOHANG); waited++) {
		if (waited == EXIT_MSEC)
			return has_output ? EXIT_SUCCESS : EXIT_FAILURE;
		poll(NULL, 0, 1);
	}
	if (WIFEXITED(status))
		return WEXITSTATUS(status);
	console_say("the dump was cut short: %s", strsignal(WTERMSIG(status)));
	return EXIT_FAILURE;
}

static int run_worker(dumper *dump, const struct options *options)
{
	int output __close = -1;
	pid_t worker = fork_connected(&output);

	if (worker < 0) {
		console_say("cannot start a process: %s%s", strerror(errno), errno_remedy(errno));
		return EXIT_FAILURE;
	}
	if (!worker)
		work(dump, options, output);
	if (await_output(worker, output))
		return relay(worker, output);
	kill(worker, SIGKILL);
	return STALLED;
}

int run_dump(const struct options *options)
{
	int status;

	signal(SIGCHLD, SIG_DFL);
	status = run_worker(dump_whole, options);
	if (status != STALLED)
		return status;
	log_warning("the target's mappings or files cannot be read, as it is stuck in the kernel; "
		    "only kernel stacks are shown");
	status = run_worker(dump_from_procfs, options);
	if (status != STALLED)
		return status;
	console_say("not even the target's state can be read, as when it is stuck in exec; "
		    "/proc/PID/wchan may still say where");
	return EXIT_FAILURE;
}
