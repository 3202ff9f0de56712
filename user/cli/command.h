/* SPDX-License-Identifier: BSD-2-Clause */
/* A command to profile. Its process is made first, and waits until sampling has begun. */
#pragma once

#include <signal.h>
#include <sys/signalfd.h>

#include "base/error.h"

/* As in a shell. */
#define EXIT_CANNOT_RUN 126
#define EXIT_NOT_FOUND 127

struct command {
	char *path;
	pid_t pid; /* 0 once it has been waited for */
	int gate_fd;
	int status; /* then, its exit status as a shell gives it */
};

struct command_setup {
	char **argv;
	bool as_root;
	bool output_to_stderr;
	const sigset_t *signal_mask; /* the one that we were started with */
};

/* On failure, these two leave the exit status that goes with the error in @status. */
int command_init(struct command *command, const struct command_setup *setup, struct error *error);
int command_start(struct command *command, struct error *error);

/* Sends the command a signal that we got, unless it was sent to both of us. */
void command_pass_signal(const struct command *command, const struct signalfd_siginfo *info);

/* Does not wait. */
bool command_has_ended(struct command *command);

/* A command that was not started never runs. */
void command_deinit(struct command *command);
