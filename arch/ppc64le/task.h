/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* What BPF needs of a ppc64le kernel's tasks. arch/README.md says what each name here means. */
#pragma once

#include "frame.h"

/* The start of the kernel's pt_regs, which is struct user_pt_regs and never changes. */
struct pt_regs {
	__u64 gpr[32];
	__u64 nip;
	__u64 msr;
	__u64 orig_gpr3;
	__u64 ctr;
	__u64 link;
	__u64 xer;
	__u64 ccr;
	__u64 softe;
	__u64 trap;
	__u64 rest[3];
};

#define ARCH_USER_REGS_SIZE sizeof(struct pt_regs)

struct thread_struct {
	unsigned long ksp;
} __attribute__((preserve_access_index));

#define MSR_PR (1ULL << 14)
#define MSR_SF (1ULL << 63)
#define TLS_BIAS 0x7000

#define TRAP_VECTOR_MASK 0xfff0
#define TRAP_SC 0xc00
#define TRAP_SCV 0x3000

static inline bool arch_user_mode(const struct pt_regs *regs)
{
	return regs->msr & MSR_PR;
}

static inline __u64 arch_stack_pointer(const struct pt_regs *regs)
{
	return regs->gpr[ARCH_REG_SP];
}

static inline __u64 arch_program_counter(const struct pt_regs *regs)
{
	return regs->nip;
}

#define ARCH_FUTEX_CALL 221

static inline int arch_system_call(const struct pt_regs *regs)
{
	__u64 trap = regs->trap & TRAP_VECTOR_MASK;

	return trap == TRAP_SC || trap == TRAP_SCV ? (int)regs->gpr[0] : -1;
}

static inline __u64 arch_first_argument(const struct pt_regs *regs)
{
	return regs->orig_gpr3;
}

static inline bool arch_is_compat(const struct pt_regs *regs)
{
	return !(regs->msr & MSR_SF);
}

#define arch_thread_pointer(task, regs) ((regs)->gpr[13] - TLS_BIAS)
