/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* What BPF needs of a ppc64le kernel's tasks. arch/README.md says what each name here means. */
#pragma once

#include "frame.h"

/* The start of the kernel's, which is struct user_pt_regs and never changes. */
struct pt_regs {
	__u64 gpr[32];
	__u64 nip;
	__u64 msr;
	__u64 orig_gpr3;
	__u64 ctr;
	__u64 link;
	__u64 rest[7];
};

struct thread_struct {
	unsigned long ksp;
} __attribute__((preserve_access_index));

#define MSR_PR (1ULL << 14)
#define MSR_SF (1ULL << 63)
#define TLS_BIAS 0x7000

static inline bool arch_user_mode(const struct pt_regs *regs)
{
	return regs->msr & MSR_PR;
}

static inline __u64 arch_stack_pointer(const struct pt_regs *regs)
{
	return regs->gpr[ARCH_REG_SP];
}

static inline bool arch_is_compat(const struct pt_regs *regs)
{
	return !(regs->msr & MSR_SF);
}

static inline __u64 arch_thread_pointer(const struct thread_struct *thread,
					const struct pt_regs *regs)
{
	return regs->gpr[13] - TLS_BIAS;
}
