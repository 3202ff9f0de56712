/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Stack frames of 64-bit POWER's ELFv2 ABI. arch/README.md says what each name here means. */
#pragma once

#include "arch/unwind.h"

#define ARCH_NAME "ppc64le"
#define ARCH_ELF_MACHINE 21 /* EM_PPC64 */

#define ARCH_REG_SP 1
#define ARCH_REG_FP 31
#define ARCH_REG_AUX 15 /* in which Go keeps its stack pointer while it calls the vDSO */
#define ARCH_REG_LR 32	/* DWARF calls it 65 */
#define ARCH_REG_ARGUMENT 3
#define ARCH_REG_SYSCALL_RESULT 3

#define ARCH_RED_ZONE 288
#define ARCH_INSN_ALIGNMENT 4
#define ARCH_SYSCALL_SIZE 4
#define ARCH_ENTRY_FRAME_SIZE 256
#define ARCH_KERNEL_STACK_HAS_LR 1

static inline __u8 arch_reg_from_dwarf(__u64 number)
{
	if (number == 65)
		return ARCH_REG_LR;
	return number < 32 ? number : UNWIND_NO_REG;
}

#define ARCH_RULE_NO_FRAME ((struct unwind_rule){ .kind = UNWIND_CFA, .cfa_reg = ARCH_REG_SP })

/* The kernel's JIT compiler allows no tail call in a BPF program that has functions. */
#define ARCH_TAIL_CALLS_RETURN 0

/* Every frame starts with the address of its caller's frame, which holds the return address. */
#define ARCH_HAS_BACK_CHAIN 1
#define ARCH_NO_TABLE_LOSES_SP 0
#define ARCH_RULE_NO_TABLE                                \
	((struct unwind_rule){                            \
		.kind = UNWIND_CFA_LOADED,                \
		.cfa_reg = ARCH_REG_SP,                   \
		.cfa_index = UNWIND_NO_REG,               \
		.save[UNWIND_FP] = { UNWIND_LOST, 0 },    \
		.save[UNWIND_AUX] = { UNWIND_LOST, 0 },   \
		.save[UNWIND_RA] = { UNWIND_AT_CFA, 16 }, \
	})

static inline bool arch_is_syscall(__u64 code)
{
	return (__u32)code == 0x44000002 || (__u32)code == 0x44000001; /* sc, scv 0 */
}

static inline enum unwind_hint arch_hint(__u64 code)
{
	__u32 insn = code;

	/* addi r1, r1, 128; li r0, __NR_rt_sigreturn */
	if (code == 0x380000ac38210080)
		return HINT_SIGRETURN;
	/* blr; mflr r0; and addis r2, r12, n, with which a global entry point finds its TOC */
	if (insn == 0x4e800020 || insn == 0x7c0802a6 || insn >> 16 == 0x3c4c)
		return HINT_NO_FRAME;
	/* ld r9, 16(r1); mtlr r9: after the scv in glibc's clone(), which overwrites LR */
	if (code == 0x7d2803a6e9210010)
		return HINT_SAVED_AT_SP;
	return HINT_NONE;
}

/*
 * ld r1, 0(r1); ld r3, 32(r1). This code follows a call in makecontext(), so its address looks like
 * any other return address.
 */
#define ARCH_COROUTINE_RETURN 0xe8610020e8210000

/* A local entry point follows addis r2, r12, n, or lis r2, n; and addi r2, r2, n. */
#define ARCH_OPENING_LEAD 8

static inline bool arch_is_opening(__u64 code)
{
	return ((__u32)code >> 16 == 0x3c4c || (__u32)code >> 16 == 0x3c40) && code >> 48 == 0x3842;
}

/* Clang's tables omit epilogues. After the pop, an epilogue may restore 18 registers and LR. */
#define ARCH_EPILOGUE_LENGTH 24

static inline enum epilogue_clue arch_epilogue_clue(__u64 code)
{
	__u32 insn = code, opcode = insn >> 26, target = insn >> 21 & 31;
	bool is_load = (opcode == 58 && !(insn & 3) && target != ARCH_REG_SP) || opcode == 50;

	if (insn == 0x4e800020) /* blr */
		return EPILOGUE_YES;
	/* ld and lfd; mtlr r0 */
	return is_load || insn == 0x7c0803a6 ? EPILOGUE_MAYBE : EPILOGUE_NO;
}

#define ARCH_LANDING_PAD 0x60000000 /* POWER has none, but a nop is skipped the same way */

static inline __u64 arch_jump_target(__u64 code, __u64 address)
{
	return (code & 0xfc000003) == 0x48000000 ? address + ((__s32)(code << 6) >> 6) : 0;
}

/* A blank frame comes first. gp_regs follows 64 bytes of other things in uc_mcontext. */
#define ARCH_UCONTEXT_OFFSET 128
#define ARCH_SIGRETURN_POP 128
#define ARCH_SIGNAL_CONTEXT_OFFSET (ARCH_UCONTEXT_OFFSET + 168 + 64)

struct arch_signal_context {
	__u64 gpr[32];
	__u64 nip;
	__u64 msr;
	__u64 orig_gpr3;
	__u64 ctr;
	__u64 link;
};

#define arch_copy_regs(to, from)                       \
	do {                                           \
		for (int i_ = 0; i_ < 32; i_++)        \
			(to)->r[i_] = (from)->gpr[i_]; \
		(to)->r[ARCH_REG_LR] = (from)->link;   \
		(to)->pc = (from)->nip;                \
	} while (0)

static inline __u64 arch_code_address(__u64 return_address, __u64 top)
{
	return return_address;
}

#include "arch/defaults.h"
