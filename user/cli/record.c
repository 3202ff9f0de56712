// SPDX-License-Identifier: BSD-2-Clause
#include "cli/record.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/signalfd.h>

#include "base/clock.h"
#include "base/io.h"
#include "cli/console.h"
#include "cli/names_hint.h"
#include "cli/summary.h"
#include "cli/top/top.h"
#include "output/sinks.h"
#include "record/recorder.h"
#include "runtime/expect.h"

#define PROGRESS_INTERVAL (200 * NSEC_PER_MSEC)
/* A sample may also wait 0.1 s in the kernel, so a recording is less than a second behind. */
#define APPEND_INTERVAL (750 * NSEC_PER_MSEC)

struct run {
	struct options *options;
	struct sinks sinks;
	u64 append_time;
	u64 rotate_time;
	struct live *live; /* only for bpfprof top */
	sigset_t original_mask;
	int signal_fd;
	bool interrupted;
	struct command command;
	struct profile profile;
	struct recorder recorder;
};

/* SIGPIPE and SIGXFSZ are blocked and never read, so that a write fails with an error instead. */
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
		/*
		 * Some runtimes take SIGQUIT as a request to print their threads, and keep running.
		 */
		run->interrupted |= info.ssi_signo != SIGQUIT || !run->command.pid;
	}
}

static int prepare_command(struct run *run, struct error *error)
{
	struct options *options = run->options;
	struct command_setup setup = {
		.argv = options->command,
		.as_root = options->as_root,
		.output_to_stderr = options->subcommand == SUBCOMMAND_TOP ||
				    any_sink(&run->sinks, output_is_stdout),
		.signal_mask = &run->original_mask,
	};
	int err = command_init(&run->command, &setup, error);

	options->record.launched_pid = run->command.pid;
	if (!err)
		options->record.expected_runtimes |=
			expect_runtimes(run->command.path, options->command);
	return err;
}

static int open_sinks(struct run *run, struct error *error)
{
	const struct options *options = run->options;
	struct sinks *sinks = &run->sinks;

	*sinks = (struct sinks){ &run->profile, options->view, &run->recorder.replay.nr_samples,
				 .tell = console_say };
	vec_for_each(path, &options->outputs)
		if (sink_init_path(vec_extend(&sinks->all, 1), *path, options->format, error))
			return -EINVAL;
	if (!options->output_dir)
		return 0;
	return sink_init_folder(vec_extend(&sinks->all, 1), options->output_dir, options->format,
				error);
}

static int start(struct run *run, struct error *error)
{
	const struct options *options = run->options;
	int err = open_sinks(run, error) ?: catch_signals(run, error);

	if (!err && options->subcommand == SUBCOMMAND_TOP) {
		run->live = live_new(&options->view, options->json, &run->recorder, &run->command,
				     error);
		err = run->live ? 0 : -EIO;
	}
	if (!err && options->command)
		err = prepare_command(run, error);
	if (!err)
		err = recorder_init(&run->recorder, &options->record, &run->profile, error);
	if (err)
		return err;

	say_opening(&run->recorder.target, &run->command);
	if (options->command)
		return command_start(&run->command, error);
	if (!options->record.duration && any_sink(&run->sinks, output_is_pipe))
		log_note(
			"hint: Ctrl-C ends the reader of the pipe too; use -d to stop after a time");
	return 0;
}

static bool has_ended(struct run *run)
{
	if (run->interrupted || run->sinks.must_stop ||
	    now_ns() >= recorder_deadline(&run->recorder))
		return true;
	if (run->sinks.all.count == 1 && output_reader_gone(&run->sinks.all.items->output, 0))
		return true;
	if (run->options->command)
		return command_has_ended(&run->command);
	if (!recorder_target_has_ended(&run->recorder))
		return false;
	log_note("the target has exited");
	return true;
}

static void show_progress(struct run *run)
{
	struct record_stats stats = recorder_stats(&run->recorder);

	if (!run->live) {
		say_progress(&stats);
	} else if (!live_update(run->live)) {
		run->interrupted = true;
		if (run->command.pid)
			kill(run->command.pid, SIGTERM);
	}
}

/* Goes by the time up to which samples have been replayed, and not by the clock. */
static void update_sinks(struct run *run)
{
	struct recorder *recorder = &run->recorder;
	u64 now = recorder->replay.batch.horizon;

	/* A run that ends with a period does not start another. */
	if (now >= run->rotate_time && run->rotate_time < recorder_deadline(recorder)) {
		recorder_end_period(recorder);
		if (!sinks_end_period(&run->sinks))
			return;
		recorder_start_period(recorder);
		sinks_start_period(&run->sinks);
		while (run->rotate_time <= now)
			run->rotate_time += run->options->rotate;
	} else if (now >= run->append_time) {
		recorder_update_statistics(recorder);
		sinks_append(&run->sinks);
		run->append_time = now + APPEND_INTERVAL;
	}
}

static void sample(struct run *run)
{
	struct recorder *recorder = &run->recorder;
	struct pollfd fds[] = {
		{ .fd = run->signal_fd, .events = POLLIN },
		{ .fd = recorder_fd(recorder), .events = POLLIN },
		{ .fd = -1, .events = POLLIN },
	};
	u64 progress_time = now_ns() + PROGRESS_INTERVAL;

	do {
		fds[2].fd = run->live ? live_fd(run->live) : -1;
		poll(fds, ARRAY_SIZE(fds),
		     msec_until(min(now_ns() + NSEC_PER_SEC, recorder_deadline(recorder))));
		if (fds[0].revents) {
			read_signals(run);
		} else if (fds[1].revents) {
			recorder_work(recorder);
			if (!run->sinks.must_stop && !recorder_is_behind(recorder))
				update_sinks(run);
		}
		if (fds[2].revents || now_ns() >= progress_time) {
			show_progress(run);
			progress_time = now_ns() + PROGRESS_INTERVAL;
		}
	} while (!has_ended(run));
	recorder_stop(recorder);
	read_signals(run);
}

static bool is_table_on_terminal(const struct output *output)
{
	return output->format->is_table && isatty(output->stream_fd);
}

static void profile_target(struct run *run)
{
	bool shows_hottest =
		run->options->shows_hottest && !any_sink(&run->sinks, is_table_on_terminal);
	char *failures __free = NULL;
	struct record_stats stats;
	struct error error;

	run->append_time = run->recorder.start_time + APPEND_INTERVAL;
	run->rotate_time =
		run->options->rotate ? run->recorder.start_time + run->options->rotate : ~0ULL;
	sinks_append(&run->sinks);
	sample(run);
	if (run->live && live_finish(run->live, &error)) {
		console_fail(&error, EXIT_FAILURE);
		run->sinks.has_failed = true;
	}
	console_hide_progress(); /* an output may go to the same terminal */
	sinks_finish(&run->sinks, run->interrupted);
	if (shows_hottest)
		say_hottest(&run->profile, &run->sinks.view, run->options->rotate);
	hint_at_missing_names(&run->profile, &run->sinks.view);
	stats = recorder_stats(&run->recorder);
	failures = sinks_describe_failures(&run->sinks);
	say_closing(&stats, failures);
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
	int err;

	profile_init(&run.profile);
	err = start(&run, &error);
	if (err)
		console_say("%s", error.message);
	else
		profile_target(&run);
	live_free(run.live);
	sinks_deinit(&run.sinks);
	recorder_deinit(&run.recorder);
	if (!err)
		wait_for_command(&run);
	command_deinit(&run.command);
	profile_deinit(&run.profile);
	close_fd(&run.signal_fd);
	if (err)
		return run.command.status ?: EXIT_FAILURE;
	return run.sinks.has_failed ? EXIT_FAILURE : run.command.status;
}
