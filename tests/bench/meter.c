// SPDX-License-Identifier: BSD-2-Clause
/*
 * meter FILE PROFILER...: runs a profiler, and writes what it cost to FILE as `name value` lines.
 *
 *   own_ns       CPU time of all its threads
 *   children_ns  CPU time of the processes that it waited for, such as its target
 *   children     the most child processes seen at once
 *   peak_bytes   its own peak memory, as footprint.h counts it
 *   bpf_ns       run time of its BPF programs for perf events, including those that it replaced
 *   bpf_runs     how often they ran
 *
 * getrusage() would mix the target's peak memory with the profiler's. So the profiler is polled,
 * and traced for the sole purpose of a last look just before its memory goes.
 */
#include <bpf/bpf.h>
#include <err.h>
#include <signal.h>
#include <stdio.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include "base/clock.h"
#include "base/io.h"
#include "tests/bench/footprint.h"

#define MIN_POLL_INTERVAL_NS (NSEC_PER_MSEC / 2)
#define MAX_POLL_INTERVAL_NS (50 * NSEC_PER_MSEC)

struct meter {
	pid_t pid;
	struct footprint footprint;
	unsigned int children;
};

static pid_t start_traced(char **command)
{
	long options = PTRACE_O_TRACEEXIT | PTRACE_O_TRACEEXEC | PTRACE_O_EXITKILL;
	pid_t pid = fork();
	int status;

	if (!pid) {
		if (!ptrace(PTRACE_TRACEME, 0, NULL, NULL))
			execvp(command[0], command);
		err(127, "%s", command[0]);
	}
	if (pid < 0 || waitpid(pid, &status, 0) < 0 || !WIFSTOPPED(status) ||
	    ptrace(PTRACE_SETOPTIONS, pid, NULL, options) || ptrace(PTRACE_CONT, pid, NULL, NULL))
		errx(1, "cannot start %s", command[0]);
	return pid;
}

static void look(struct meter *meter)
{
	unsigned int children = 0;
	char list[4096];
	ssize_t length;

	footprint_update(&meter->footprint, meter->pid);
	length = read_text(list, sizeof(list), "/proc/%d/task/%d/children", meter->pid, meter->pid);
	for (ssize_t i = 0; i < length; i++)
		children += list[i] == ' ';
	meter->children = max(meter->children, children);
}

/*
 * A short run maps its buffers for only a few milliseconds. If no look saw them, they would pass
 * for resident memory and be counted twice. So the interval is a small share of the run so far.
 */
static struct timespec poll_interval(u64 start)
{
	u64 ns = (clock_ns(CLOCK_MONOTONIC) - start) / 100;

	return (struct timespec){ .tv_nsec = min(max(ns, MIN_POLL_INTERVAL_NS),
						 MAX_POLL_INTERVAL_NS) };
}

/* Leaves the process a zombie, whose CPU clock can still be read. */
static void watch_until_exit(struct meter *meter)
{
	u64 start = clock_ns(CLOCK_MONOTONIC);
	sigset_t wakeup;

	sigemptyset(&wakeup);
	sigaddset(&wakeup, SIGCHLD);
	sigprocmask(SIG_BLOCK, &wakeup, NULL);
	for (;;) {
		struct timespec interval = poll_interval(start);
		siginfo_t info = { 0 };

		if (waitid(P_PID, meter->pid, &info, WEXITED | WNOHANG | WNOWAIT))
			err(1, "waitid");
		if (info.si_pid && info.si_code != CLD_TRAPPED)
			return;
		look(meter);
		if (info.si_pid) {
			/* A ptrace event has a number above the low byte. The rest are signals. */
			long signal = info.si_status >> 8 ? 0 : info.si_status;

			ptrace(PTRACE_CONT, meter->pid, NULL, signal);
		}
		sigtimedwait(&wakeup, NULL, &interval);
	}
}

static u64 timeval_ns(struct timeval time)
{
	return time.tv_sec * NSEC_PER_SEC + time.tv_usec * NSEC_PER_USEC;
}

/* Reaps the process, and returns its wait status. */
static int write_cpu_time(FILE *out, pid_t pid)
{
	struct rusage usage;
	clockid_t clock;
	u64 own, total;
	int status;

	if (clock_getcpuclockid(pid, &clock))
		errx(1, "process %d has no CPU clock", pid);
	own = clock_ns(clock);
	if (wait4(pid, &status, 0, &usage) < 0)
		err(1, "wait4");
	total = timeval_ns(usage.ru_utime) + timeval_ns(usage.ru_stime);
	fprintf(out, "own_ns %llu\nchildren_ns %llu\n", own, total - min(own, total));
	return status;
}

static void write_bpf_time(FILE *out, const struct u64map *samplers)
{
	u64 ns = 0, runs = 0;

	u64map_for_each(sampler, samplers) {
		struct bpf_prog_info info = { 0 };
		u32 size = sizeof(info);

		if (bpf_obj_get_info_by_fd(sampler->value, &info, &size))
			err(1, "cannot read the statistics of BPF program %llu", sampler->key);
		ns += info.run_time_ns;
		runs += info.run_cnt;
	}
	fprintf(out, "bpf_ns %llu\nbpf_runs %llu\n", ns, runs);
}

int main(int argc, char **argv)
{
	struct meter meter = { 0 };
	int status;
	FILE *out;

	if (argc < 3)
		errx(2, "usage: meter FILE PROFILER...");
	out = fopen(argv[1], "we");
	if (!out)
		err(1, "%s", argv[1]);
	/* The kernel keeps statistics for as long as this descriptor is open: until we exit. */
	if (bpf_enable_stats(BPF_STATS_RUN_TIME) < 0)
		err(1, "cannot turn on BPF run-time statistics");

	meter.pid = start_traced(argv + 2);
	watch_until_exit(&meter);

	status = write_cpu_time(out, meter.pid);
	fprintf(out, "children %u\n", meter.children);
	fprintf(out, "peak_bytes %llu\n", footprint_bytes(&meter.footprint));
	write_bpf_time(out, &meter.footprint.samplers);
	if (fclose(out))
		err(1, "%s", argv[1]);
	return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}
