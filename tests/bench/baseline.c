// SPDX-License-Identifier: BSD-2-Clause
/*
 * baseline HZ FRAMES COMMAND...: samples the command, and nothing else, with baseline.bpf.c.
 * Prints how many samples had fewer than FRAMES user frames, since a walk that stops early is
 * cheap.
 */
#include <err.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "tests/bench/baseline.skel.h"

/* PERF_SAMPLE_CALLCHAIN would move the walk out of the program, and so out of its run time. */
static int open_event(pid_t pid, long frequency)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_CPU_CLOCK,
		.sample_period = NSEC_PER_SEC / frequency,
		.inherit = 1,
	};
	int fd = syscall(SYS_perf_event_open, &attr, pid, -1, -1, PERF_FLAG_FD_CLOEXEC);

	if (fd < 0)
		err(1, "perf_event_open");
	return fd;
}

/* The child waits for a byte from *@gate, and gives up if we exit first. */
static pid_t start_held(char **command, int *gate)
{
	int ends[2];
	pid_t pid;
	char go;

	if (pipe2(ends, O_CLOEXEC) || (pid = fork()) < 0)
		err(1, "cannot start %s", command[0]);
	if (pid) {
		close(ends[0]);
		*gate = ends[1];
		return pid;
	}
	close(ends[1]);
	if (read(ends[0], &go, 1) != 1)
		_exit(1);
	dup2(STDERR_FILENO, STDOUT_FILENO);
	execvp(command[0], command);
	err(127, "%s", command[0]);
}

int main(int argc, char **argv)
{
	long frequency = argc > 3 ? atol(argv[1]) : 0;
	struct baseline_bpf *bpf;
	int gate, status;
	pid_t pid;

	if (frequency <= 0)
		errx(2, "usage: baseline HZ FRAMES COMMAND...");
	bpf = baseline_bpf__open();
	if (!bpf)
		err(1, "cannot open the BPF program");
	bpf->rodata->wanted_frames = atol(argv[2]);
	if (baseline_bpf__load(bpf))
		err(1, "cannot load the BPF program");

	pid = start_held(argv + 3, &gate);
	bpf->links.on_sample =
		bpf_program__attach_perf_event(bpf->progs.on_sample, open_event(pid, frequency));
	if (!bpf->links.on_sample)
		err(1, "cannot attach the BPF program");
	if (write(gate, "", 1) != 1 || waitpid(pid, &status, 0) < 0 || status)
		errx(1, "%s failed", argv[3]);

	printf("%llu\n", (u64)bpf->bss->shallow_samples);
	baseline_bpf__destroy(bpf);
	return 0;
}
