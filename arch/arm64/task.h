/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* What BPF needs of an arm64 kernel's tasks. arch/README.md says what each name here means. */
#pragma once

#include "frame.h"

/* The start of the kernel's pt_regs: struct user_pt_regs, and two fields that never move. */
struct pt_regs {
	__u64 regs[31];
	__u64 sp;
	__u64 pc;
	__u64 pstate;
	__u64 orig_x0;
	__s32 syscallno;
};

#define ARCH_USER_REGS_SIZE __builtin_offsetof(struct pt_regs, orig_x0)

struct thread_struct {
	struct {
		unsigned long tp_value;
	} __attribute__((preserve_access_index)) uw;
} __attribute__((preserve_access_index));

#define PSR_MODE_MASK 0xf /* 0 at EL0 */
#define PSR_MODE32_BIT 0x10

static inline bool arch_user_mode(const struct pt_regs *regs)
{
	return !(regs->pstate & PSR_MODE_MASK);
}

static inline __u64 arch_stack_pointer(const struct pt_regs *regs)
{
	return regs->sp;
}

static inline __u64 arch_program_counter(const struct pt_regs *regs)
{
	return regs->pc;
}

#define ARCH_FUTEX_CALL 98

static inline int arch_system_call(const struct pt_regs *regs)
{
	return regs->syscallno;
}

static inline __u64 arch_first_argument(const struct pt_regs *regs)
{
	return regs->orig_x0;
}

static inline bool arch_is_compat(const struct pt_regs *regs)
{
	return regs->pstate & PSR_MODE32_BIT;
}

/* A thread sets the register itself, and the kernel saves it only when it switches away. */
#define arch_thread_pointer(task, regs) ((task)->thread.uw.tp_value)
