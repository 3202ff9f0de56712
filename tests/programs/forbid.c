// SPDX-License-Identifier: BSD-2-Clause
/* Usage: forbid bpf|perf_event_open|acct refuse|kill COMMAND...: run it under a seccomp filter. */
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

static unsigned int number_of(const char *name)
{
	if (!strcmp(name, "bpf"))
		return SYS_bpf;
	return strcmp(name, "perf_event_open") ? SYS_acct : SYS_perf_event_open;
}

static int forbid(unsigned int number, unsigned int action)
{
	struct sock_filter code[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, number, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, action),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
	};
	struct sock_fprog filter = { sizeof(code) / sizeof(*code), code };

	return prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter);
}

int main(int argc, char **argv)
{
	if (argc < 4)
		return 2;
	if (!forbid(number_of(argv[1]),
		    strcmp(argv[2], "kill") ? SECCOMP_RET_ERRNO | EPERM : SECCOMP_RET_KILL_PROCESS))
		execv(argv[3], argv + 3);
	perror(argv[0]);
	return 1;
}
