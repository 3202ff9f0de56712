// SPDX-License-Identifier: BSD-2-Clause
/* filter MS: keep a long BPF program named hot_filter running, on a packet that goes nowhere. */
#include <linux/bpf.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "workload.h"

#define LENGTH 4000

static int load(void)
{
	static struct bpf_insn code[LENGTH] = {
		[0] = { .code = BPF_ALU64 | BPF_MOV | BPF_K, .imm = 1 },
		[1 ... LENGTH - 2] = { .code = BPF_ALU64 | BPF_MUL | BPF_K, .imm = 12345 },
		[LENGTH - 1] = { .code = BPF_JMP | BPF_EXIT },
	};
	static union bpf_attr attr = { .prog_type = BPF_PROG_TYPE_SOCKET_FILTER,
				       .insn_cnt = LENGTH,
				       .prog_name = "hot_filter" };

	attr.insns = (uintptr_t)code;
	attr.license = (uintptr_t) "BSD";
	return syscall(SYS_bpf, BPF_PROG_LOAD, &attr, sizeof(attr));
}

int main(int argc, char **argv)
{
	static union bpf_attr attr;
	static char packet[64];
	int fd = load();

	if (fd < 0)
		err(1, "cannot load the filter");
	attr.test.prog_fd = fd;
	attr.test.data_in = (uintptr_t)packet;
	attr.test.data_size_in = sizeof(packet);
	attr.test.repeat = 1000;
	for_cpu_time(duration_us(argc, argv))
	{
		if (syscall(SYS_bpf, BPF_PROG_TEST_RUN, &attr, sizeof(attr)))
			err(1, "cannot run the filter");
	}
	return 0;
}
