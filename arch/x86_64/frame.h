/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* x86-64 stack frames. arch/README.md says what each name here means. */
#pragma once

#include "arch/unwind.h"

#define ARCH_X86_64
#define ARCH_NAME "x86_64"
#define ARCH_ELF_MACHINE 62 /* EM_X86_64 */

#define ARCH_REG_SP 7
#define ARCH_REG_FP 6
#define ARCH_REG_AUX 3 /* rbx, on which the dynamic linker's lazy resolver keeps its frame */
#define ARCH_REG_LR UNWIND_NO_REG
#define ARCH_REG_ARGUMENT 5
#define ARCH_REG_SYSCALL_RESULT 0

#define ARCH_RED_ZONE 128
#define ARCH_INSN_ALIGNMENT 1
#define ARCH_SYSCALL_SIZE 2
#define ARCH_ENTRY_FRAME_SIZE 128
#define ARCH_HAS_BACK_CHAIN 0
#define ARCH_NO_TABLE_LOSES_SP 0
#define ARCH_KERNEL_STACK_HAS_LR 0

static inline __u8 arch_reg_from_dwarf(__u64 number)
{
	return number < 16 ? number : UNWIND_NO_REG;
}

#define ARCH_RULE_NO_FRAME                                \
	((struct unwind_rule){                            \
		.kind = UNWIND_CFA,                       \
		.cfa_reg = ARCH_REG_SP,                   \
		.cfa_offset = 8,                          \
		.save[UNWIND_RA] = { UNWIND_AT_CFA, -8 }, \
	})

#define ARCH_RULE_NO_TABLE                                 \
	((struct unwind_rule){                             \
		.kind = UNWIND_CFA,                        \
		.cfa_reg = ARCH_REG_FP,                    \
		.cfa_offset = 16,                          \
		.save[UNWIND_FP] = { UNWIND_AT_CFA, -16 }, \
		.save[UNWIND_AUX] = { UNWIND_LOST, 0 },    \
		.save[UNWIND_RA] = { UNWIND_AT_CFA, -8 },  \
	})

static inline bool arch_is_syscall(__u64 code)
{
	return (__u16)code == 0x050f;
}

static inline enum unwind_hint arch_hint(__u64 code)
{
	/* mov $15, %rax; syscall, in its long and its short encoding */
	if (code == 0x0f0000000fc0c748 || code << 8 == 0x050f0000000fb800)
		return HINT_SIGRETURN;
	/* push %rbp, ret, endbr64 */
	if ((__u8)code == 0x55 || (__u8)code == 0xc3 || (__u32)code == 0xfa1e0ff3)
		return HINT_NO_FRAME;
	/* mov %rsp, %rbp, in either encoding */
	if ((code & 0xffffff) == 0xe58948 || (code & 0xffffff) == 0xec8b48)
		return HINT_SAVED_AT_SP;
	return HINT_NONE;
}

static inline bool arch_ends_in_indirect_call(__u64 code)
{
	/* call *%reg; call *n(%reg), with one byte of offset or four; call *n(%rsp), with one */
	return (code >> 48 & 0xf8ff) == 0xd0ff || (code >> 40 & 0xf8ff) == 0x50ff ||
	       (code >> 16 & 0xf8ff) == 0x90ff || (code >> 32 & 0xffffff) == 0x2454ff;
}

#define ARCH_LANDING_PAD 0xfa1e0ff3 /* endbr64 */

static inline __u64 arch_jump_target(__u64 code, __u64 address)
{
	if ((code & 0xf0ff) == 0x800f) /* conditional */
		return address + 6 + (__s32)(code >> 16);
	return (__u8)code == 0xe9 ? address + 5 + (__s32)(code >> 8) : 0;
}

/* The trampoline's stack pointer is at a ucontext, whose uc_mcontext is a struct sigcontext. */
#define ARCH_UCONTEXT_OFFSET 0
#define ARCH_SIGRETURN_POP 0
#define ARCH_SIGNAL_CONTEXT_OFFSET (ARCH_UCONTEXT_OFFSET + 40)

struct arch_signal_context {
	__u64 r8, r9, r10, r11, r12, r13, r14, r15;
	__u64 di, si, bp, bx, dx, ax, cx, sp, ip;
};

/* Also copies from the kernel's pt_regs, whose fields have the same names. */
#define arch_copy_regs(regs, from)           \
	do {                                 \
		(regs)->pc = (from)->ip;     \
		(regs)->r[0] = (from)->ax;   \
		(regs)->r[1] = (from)->dx;   \
		(regs)->r[2] = (from)->cx;   \
		(regs)->r[3] = (from)->bx;   \
		(regs)->r[4] = (from)->si;   \
		(regs)->r[5] = (from)->di;   \
		(regs)->r[6] = (from)->bp;   \
		(regs)->r[7] = (from)->sp;   \
		(regs)->r[8] = (from)->r8;   \
		(regs)->r[9] = (from)->r9;   \
		(regs)->r[10] = (from)->r10; \
		(regs)->r[11] = (from)->r11; \
		(regs)->r[12] = (from)->r12; \
		(regs)->r[13] = (from)->r13; \
		(regs)->r[14] = (from)->r14; \
		(regs)->r[15] = (from)->r15; \
	} while (0)

static inline __u64 arch_code_address(__u64 return_address, __u64 top)
{
	return return_address;
}

#include "arch/defaults.h"
