// SPDX-License-Identifier: BSD-2-Clause
/* same_pid MS PROGRAM...: run each PROGRAM with the argument MS, all under one process id. */
#include <err.h>
#include <linux/sched.h>
#include <signal.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	pid_t pid = 0;
	int status;

	for (int i = 2; i < argc; i++) {
		struct clone_args args = {
			.exit_signal = SIGCHLD,
			.set_tid = pid ? (uintptr_t)&pid : 0,
			.set_tid_size = pid != 0,
		};

		pid = syscall(SYS_clone3, &args, sizeof(args));
		if (pid == 0 && execl(argv[i], argv[i], argv[1], NULL))
			err(127, "%s", argv[i]);
		if (pid < 0 || waitpid(pid, &status, 0) < 0 || status)
			errx(1, "cannot run %s", argv[i]);
	}
	return 0;
}
