/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* arm64 stack frames. arch/README.md says what each name here means. */
#pragma once

#include "arch/unwind.h"

#define ARCH_ARM64
#define ARCH_NAME "arm64"
#define ARCH_ELF_MACHINE 183 /* EM_AARCH64 */

#define ARCH_REG_SP 31
#define ARCH_REG_FP 29
#define ARCH_REG_AUX UNWIND_NO_REG
#define ARCH_REG_LR 30
#define ARCH_REG_ARGUMENT 0
#define ARCH_REG_SYSCALL_RESULT 0

#define ARCH_RED_ZONE 0
#define ARCH_INSN_ALIGNMENT 4
#define ARCH_SYSCALL_SIZE 4
#define ARCH_ENTRY_FRAME_SIZE 128
#define ARCH_HAS_BACK_CHAIN 0
#define ARCH_KERNEL_STACK_HAS_LR 0

static inline __u8 arch_reg_from_dwarf(__u64 number)
{
	return number < 32 ? number : UNWIND_NO_REG;
}

#define ARCH_RULE_NO_FRAME ((struct unwind_rule){ .kind = UNWIND_CFA, .cfa_reg = ARCH_REG_SP })

/*
 * The frame record may lie anywhere in its frame, and GCC puts it at the bottom, so it does not
 * give the caller's stack pointer. This CFA is only a lower bound.
 */
#define ARCH_NO_TABLE_LOSES_SP 1

#define ARCH_SAVES_THREAD_POINTER_LATE 1
#define ARCH_RULE_NO_TABLE                                 \
	((struct unwind_rule){                             \
		.kind = UNWIND_CFA,                        \
		.cfa_reg = ARCH_REG_FP,                    \
		.cfa_offset = 16,                          \
		.save[UNWIND_FP] = { UNWIND_AT_CFA, -16 }, \
		.save[UNWIND_RA] = { UNWIND_AT_CFA, -8 },  \
	})

#define INSN_RET 0xd65f03c0
#define INSN_SVC 0xd4000001

static inline bool arch_is_syscall(__u64 code)
{
	return (__u32)code == INSN_SVC;
}

static inline enum unwind_hint arch_hint(__u64 code)
{
	__u32 insn = code;

	if (insn == 0xd2801168 && code >> 32 == INSN_SVC) /* mov x8, #__NR_rt_sigreturn */
		return HINT_SIGRETURN;
	/* ret, retaa; paciasp, autiasp; bti c; stp x29, x30, [sp, #-n]! */
	if (insn == INSN_RET || insn == 0xd65f0bff || insn == 0xd503233f || insn == 0xd50323bf ||
	    insn == 0xd503245f || (insn & 0xffc07fff) == 0xa9807bfd)
		return HINT_NO_FRAME;
	if (insn == 0x910003fd) /* mov x29, sp */
		return HINT_SAVED_AT_SP;
	return HINT_NONE;
}

static inline bool a64_is_call(__u32 word)
{
	/* bl; any kind of blr */
	return (word & 0xfc000000) == 0x94000000 || (word & 0xfeff0000) == 0xd63f0000;
}

#define ARCH_OPENING_LEAD 4

static inline bool arch_is_opening(__u64 code)
{
	__u32 insn = code >> 32;

	if (a64_is_call(code))
		return false;
	/* paciasp; bti c; stp x29, x30, [sp, #-n]! */
	return insn == 0xd503233f || insn == 0xd503245f || (insn & 0xffc07fff) == 0xa9807bfd;
}

#define ARCH_LANDING_PAD 0xd503245f /* bti c */

static inline __u64 arch_jump_target(__u64 code, __u64 address)
{
	return (code & 0xfc000000) == 0x14000000 ? address + ((__s32)(code << 6) >> 4) : 0;
}

/* A siginfo comes first. The registers follow the fault address in uc_mcontext. */
#define ARCH_UCONTEXT_OFFSET 128
#define ARCH_SIGRETURN_POP 0
#define ARCH_SIGNAL_CONTEXT_OFFSET (ARCH_UCONTEXT_OFFSET + 176 + 8)

struct arch_signal_context {
	__u64 regs[31];
	__u64 sp;
	__u64 pc;
};

#define arch_copy_regs(to, from)                        \
	do {                                            \
		for (int i_ = 0; i_ < 31; i_++)         \
			(to)->r[i_] = (from)->regs[i_]; \
		(to)->r[ARCH_REG_SP] = (from)->sp;      \
		(to)->pc = (from)->pc;                  \
	} while (0)

/*
 * Pointer authentication signs a return address in the bits that addresses do not use. Those bits
 * are 0 in an unsigned address, so they can always be cleared. An address has 36 bits or more,
 * depending on the kernel. @top has a 1 in each address bit beyond those 36.
 */
static inline __u64 arch_code_address(__u64 return_address, __u64 top)
{
	return return_address & (top | ((1ULL << 36) - 1));
}

#include "arch/defaults.h"
