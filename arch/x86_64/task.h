/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* What BPF needs of an x86-64 kernel's tasks. arch/README.md says what each name here means. */
#pragma once

#include "frame.h"

struct pt_regs {
	unsigned long r15, r14, r13, r12, bp, bx, r11, r10, r9, r8, ax, cx, dx, si, di;
	unsigned long orig_ax, ip, cs, flags, sp, ss;
};

#define ARCH_USER_REGS_SIZE sizeof(struct pt_regs)

struct thread_struct {
	unsigned long fsbase;
} __attribute__((preserve_access_index));

#define USER32_CS 0x23

static inline bool arch_user_mode(const struct pt_regs *regs)
{
	return (long)regs->ip >= 0;
}

static inline __u64 arch_stack_pointer(const struct pt_regs *regs)
{
	return regs->sp;
}

static inline __u64 arch_program_counter(const struct pt_regs *regs)
{
	return regs->ip;
}

#define ARCH_FUTEX_CALL 202

static inline int arch_system_call(const struct pt_regs *regs)
{
	return regs->orig_ax;
}

static inline __u64 arch_first_argument(const struct pt_regs *regs)
{
	return regs->di;
}

static inline bool arch_is_compat(const struct pt_regs *regs)
{
	return (__u16)regs->cs == USER32_CS;
}

#define arch_thread_pointer(task, regs) ((task)->thread.fsbase)
