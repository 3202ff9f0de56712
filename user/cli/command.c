// SPDX-License-Identifier: BSD-2-Clause
#include "cli/command.h"

#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "base/alloc.h"
#include "base/io.h"
#include "output/sudo_user.h"

#define DEFAULT_PATH "/usr/local/bin:/usr/bin:/bin"

static int check_executable(const char *path)
{
	struct stat st;

	if (stat(path, &st) || access(path, X_OK))
		return errno;
	return S_ISDIR(st.st_mode) ? EISDIR : 0;
}

/*
 * Searches PATH, and returns 0 or a positive errno. As in a shell, the search goes on past a file
 * that cannot be executed.
 */
static int find_executable(const char *name, char **path)
{
	char *folders __free = xstrdup(getenv("PATH") ?: DEFAULT_PATH);
	char *rest = folders;
	int reason = ENOENT;

	if (strchr(name, '/')) {
		*path = xstrdup(name);
		return check_executable(name);
	}
	while (rest) {
		const char *folder = strsep(&rest, ":");
		int errnum;

		free(*path);
		*path = xasprintf("%s/%s", *folder ? folder : ".", name);
		errnum = check_executable(*path);
		if (!errnum)
			return 0;
		if (errnum == EACCES)
			reason = EACCES;
	}
	return reason;
}

static int cannot_run(struct command *command, const char *name, int errnum, struct error *error)
{
	command->status = errnum == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
	if (errnum == ENOENT && !strchr(name, '/'))
		return error_set(error, errnum, "%s: command not found; %sgive its whole path",
				 name, getenv("SUDO_UID") ? "sudo changes PATH, so " : "");
	return error_set(error, errnum, "cannot run %s: %s", name, strerror(errnum));
}

static int prepare_child(const struct command_setup *setup)
{
	struct sudo_user caller;

	if (setup->output_to_stderr && dup2(STDERR_FILENO, STDOUT_FILENO) < 0)
		return errno;
	if (!setup->as_root && find_sudo_user(&caller) && become_sudo_user(&caller))
		return errno;
	return 0;
}

/*
 * The parent sends one byte through @gate_fd to start the command. A successful exec closes the
 * socket, and a failure sends back its errno.
 */
static void __attribute__((noreturn))
run_child(const char *path, const struct command_setup *setup, int gate_fd)
{
	int errnum = prepare_child(setup);
	char start;

	if (read(gate_fd, &start, sizeof(start)) != sizeof(start))
		_exit(EXIT_FAILURE);
	if (!errnum) {
		sigprocmask(SIG_SETMASK, setup->signal_mask, NULL);
		execvp(path, setup->argv);
		errnum = errno;
	}
	send(gate_fd, &errnum, sizeof(errnum), MSG_NOSIGNAL);
	_exit(EXIT_CANNOT_RUN);
}

int command_init(struct command *command, const struct command_setup *setup, struct error *error)
{
	int errnum;
	pid_t pid;

	*command = (struct command){ .gate_fd = -1, .status = EXIT_FAILURE };
	errnum = find_executable(setup->argv[0], &command->path);
	if (errnum)
		return cannot_run(command, setup->argv[0], errnum, error);
	pid = fork_connected(&command->gate_fd);
	if (pid < 0)
		return error_from_errno(error, "cannot start %s", command->path);
	if (!pid)
		run_child(command->path, setup, command->gate_fd);
	command->pid = pid;
	return 0;
}

int command_start(struct command *command, struct error *error)
{
	int errnum;

	if (send(command->gate_fd, "", 1, MSG_NOSIGNAL) == 1 &&
	    read(command->gate_fd, &errnum, sizeof(errnum)) == sizeof(errnum))
		return cannot_run(command, command->path, errnum, error);
	close_fd(&command->gate_fd);
	return 0;
}

/* The terminal signals a whole process group, and so does sudo if it has made a group for us. */
static bool went_to_our_group(const struct signalfd_siginfo *info)
{
	bool from_keyboard = info->ssi_signo == SIGINT || info->ssi_signo == SIGQUIT;

	return info->ssi_code == SI_KERNEL ||
	       (from_keyboard && getenv("SUDO_COMMAND") && (pid_t)info->ssi_pid == getppid() &&
		getpgrp() == getpid() && getsid(0) == getppid());
}

void command_pass_signal(const struct command *command, const struct signalfd_siginfo *info)
{
	if (command->pid && (getpgid(command->pid) != getpgrp() || !went_to_our_group(info)))
		kill(command->pid, (int)info->ssi_signo);
}

bool command_has_ended(struct command *command)
{
	int status;

	if (command->pid && waitpid(command->pid, &status, WNOHANG) == command->pid) {
		command->pid = 0;
		command->status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
	}
	return !command->pid;
}

void command_deinit(struct command *command)
{
	if (command->pid && command->gate_fd >= 0) {
		close_fd(&command->gate_fd);
		waitpid(command->pid, NULL, 0);
	}
	free(command->path);
}
