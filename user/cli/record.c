// SPDX-License-Identifier: BSD-2-Clause
#include "cli/record.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/signalfd.h>

#include "base/clock.h"
#include "base/io.h"
#include "cli/console.h"
#include "cli/output.h"
#include "cli/summary.h"

#define PROGRESS_INTERVAL (200 * NSEC_PER_MSEC)

/* Ctrl-C reaches a whole pipeline at once. What a dying reader is sent is lost without a trace. */
#define READER_DEATH_MSEC 200

struct run {
	struct options *options;
	VEC(struct output) outputs;
	sigset_t original_mask;
	int signal_fd;
	bool interrupted;
	struct command command;
	struct profile profile;
	struct recorder recorder;
};

static int open_outputs(struct run *run, struct error *error)
{
	int err = 0;

	for (size_t i = 0; i < run->options->outputs.count && !err; i++)
		err = output_init(vec_extend(&run->outputs, 1), run->options->outputs.items[i],
				  run->options->format, error);
	return err;
}

static bool any_output(const struct run *run, bool (*is)(const struct output *))
{
	vec_for_each(output, &run->outputs)
		if (is(output))
			return true;
	return false;
}

/* Blocked and never read, SIGPIPE and SIGXFSZ leave a write to fail with an error. */
static int catch_signals(struct run *run, struct error *error)
{
	sigset_t signals;

	sigemptyset(&signals);
	sigaddset(&signals, SIGINT);
	sigaddset(&signals, SIGTERM);
	sigaddset(&signals, SIGQUIT);
	sigaddset(&signals, SIGCHLD);
	if (signal(SIGHUP, SIG_IGN) != SIG_IGN) { /* unless under nohup */
		signal(SIGHUP, SIG_DFL);
		sigaddset(&signals, SIGHUP);
	}
	signal(SIGCHLD, SIG_DFL);
	run->signal_fd = signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK);
	if (run->signal_fd < 0)
		return error_from_errno(error, "cannot catch signals");

	sigaddset(&signals, SIGPIPE);
	sigaddset(&signals, SIGXFSZ);
	sigprocmask(SIG_BLOCK, &signals, &run->original_mask);
	return 0;
}

static void read_signals(struct run *run)
{
	struct signalfd_siginfo info;

	while (read(run->signal_fd, &info, sizeof(info)) == sizeof(info)) {
		if (info.ssi_signo == SIGCHLD)
			continue;
		command_pass_signal(&run->command, &info);
		/* A JVM, for one, takes SIGQUIT as a request to print its threads, and goes on. */
		run->interrupted |= info.ssi_signo != SIGQUIT || !run->command.pid;
	}
}

static int prepare_command(struct run *run, struct error *error)
{
	struct command_setup setup = {
		.argv = run->options->command,
		.as_root = run->options->as_root,
		.output_to_stderr = any_output(run, output_is_stdout),
		.signal_mask = &run->original_mask,
	};
	int err = command_init(&run->command, &setup, error);

	run->options->record.launched_pid = run->command.pid;
	return err;
}

static int start(struct run *run, struct error *error)
{
	const struct options *options = run->options;
	int err = open_outputs(run, error) ?: catch_signals(run, error);

	if (!err && options->command)
		err = prepare_command(run, error);
	if (!err)
		err = recorder_init(&run->recorder, &options->record, &run->profile, error);
	if (err)
		return err;

	say_opening(&run->recorder.target, &run->command);
	if (options->command)
		return command_start(&run->command, error);
	if (!options->record.duration && any_output(run, output_is_pipe))
		log_note(
			"hint: Ctrl-C ends the reader of the pipe too; use -d to stop after a time");
	return 0;
}

static bool has_ended(struct run *run)
{
	if (run->interrupted || now_ns() >= recorder_deadline(&run->recorder))
		return true;
	if (run->outputs.count == 1 && output_reader_gone(run->outputs.items, 0))
		return true;
	if (run->options->command)
		return command_has_ended(&run->command);
	if (!recorder_target_has_ended(&run->recorder))
		return false;
	log_note("the target has exited");
	return true;
}

static void sample(struct run *run)
{
	struct recorder *recorder = &run->recorder;
	struct pollfd fds[] = {
		{ .fd = run->signal_fd, .events = POLLIN },
		{ .fd = recorder_fd(recorder), .events = POLLIN },
	};
	u64 progress_time = now_ns() + PROGRESS_INTERVAL;

	do {
		poll(fds, ARRAY_SIZE(fds),
		     msec_until(min(now_ns() + NSEC_PER_SEC, recorder_deadline(recorder))));
		if (fds[0].revents)
			read_signals(run);
		else if (fds[1].revents)
			recorder_work(recorder);
		if (now_ns() >= progress_time) {
			struct record_stats stats = recorder_stats(recorder);

			say_progress(&stats);
			progress_time = now_ns() + PROGRESS_INTERVAL;
		}
	} while (!has_ended(run));
	recorder_stop(recorder);
	read_signals(run);
}

/* Returns false if the output failed, and then tries to put the profile in a file of its own. */
static bool write_output(struct run *run, struct output *output, char **saved_to)
{
	const struct view *view = &run->options->view;
	bool expected = run->interrupted && output_reader_gone(output, READER_DEATH_MSEC);
	struct error error;

	if (!output_write(output, &run->profile, view, &error))
		return true;
	if (!*saved_to)
		*saved_to = output_rescue(output, &run->profile, view);
	if (expected && *saved_to)
		return true;
	console_fail(&error, EXIT_FAILURE);
	return false;
}

static bool write_profile(struct run *run)
{
	struct record_stats stats = recorder_stats(&run->recorder);
	char *saved_to __free = NULL;
	bool written = true;

	vec_for_each(output, &run->outputs)
		written &= write_output(run, output, &saved_to);
	say_closing(&stats, saved_to);
	return written;
}

static void wait_for_command(struct run *run)
{
	struct pollfd signals = { .fd = run->signal_fd, .events = POLLIN };
	int null __close = open("/dev/null", O_WRONLY | O_CLOEXEC);

	dup2(null, STDOUT_FILENO); /* the profile's reader need not wait too */
	while (!command_has_ended(&run->command)) {
		poll(&signals, 1, -1);
		read_signals(run);
	}
}

int run_record(struct options *options)
{
	struct run run = { .options = options, .signal_fd = -1 };
	struct error error;
	int status;

	profile_init(&run.profile);
	if (start(&run, &error)) {
		status = console_fail(&error, run.command.status ?: EXIT_FAILURE);
		recorder_deinit(&run.recorder);
	} else {
		bool written;

		sample(&run);
		written = write_profile(&run);
		recorder_deinit(&run.recorder);
		wait_for_command(&run);
		status = written ? run.command.status : EXIT_FAILURE;
	}

	command_deinit(&run.command);
	profile_deinit(&run.profile);
	close_fd(&run.signal_fd);
	vec_for_each(output, &run.outputs)
		output_deinit(output);
	vec_deinit(&run.outputs);
	return status;
}
