/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Starts a command to profile. command_init() forks a child, which waits before its exec until
 * command_start() is called, so that sampling can be set up in between.
 */
#pragma once

#include <signal.h>
#include <sys/signalfd.h>

#include "base/error.h"

/* As in a shell. */
#define EXIT_CANNOT_RUN 126
#define EXIT_NOT_FOUND 127

struct command {
	char *path;
	pid_t pid;   /* 0 once the child has been reaped */
	int gate_fd; /* the socket on which the child waits; -1 after its exec */
	int status;  /* once reaped, its exit status as a shell gives it */
};

struct command_setup {
	char **argv;
	bool as_root;
	bool output_to_stderr;
	const sigset_t *signal_mask; /* the mask that bpfprof was started with */
};

/* On failure, these two functions set @status to the exit status for that error. */
int command_init(struct command *command, const struct command_setup *setup, struct error *error);
int command_start(struct command *command, struct error *error);

/* Forwards a signal that we received, unless the command has received it too. */
void command_pass_signal(const struct command *command, const struct signalfd_siginfo *info);

/* Reaps the command if it has ended. Does not block. */
bool command_has_ended(struct command *command);

/* If command_start() was not called, the child exits without running the command. */
void command_deinit(struct command *command);
