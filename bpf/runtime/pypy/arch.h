/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * What the code that PyPy generates looks like on each architecture. @code is the eight bytes at an
 * address, as a little-endian number.
 *
 * ARCH_PYPY_FRAME
 *     The layout of a native frame of generated code.
 * arch_pypy_hint()
 *     Like arch_hint(): recognises the instructions at which a frame is only partly set up.
 * ARCH_PYPY_NR_REGISTERS
 *     How many registers the JIT allocates. If it is 0, PyPy's frames are not read.
 * arch_pypy_register()
 *     Maps the JIT's number for a register to its slot in struct unwind_regs.
 * ARCH_PYPY_HAS_SPANS
 *     Whether the codemap lists inlined calls.
 * ARCH_PYPY_HAS_VECTORS
 *     Whether the JIT can vectorise loops, which gives guards one more field.
 * ARCH_PYPY_SLOW_PATH_TAIL
 *     If slow paths are out of line: the most bytes from a path's call to its jump back.
 * ARCH_PYPY_GUARD_SIZE
 *     If a guard records the address of its failure stub and not its own: the size of the
 *     branch to that stub.
 * arch_pypy_guard_target()
 *     Returns the target of such a branch, or 0 for any other instruction.
 */
#pragma once

#include "frame.h"

/* A native frame of generated code. Offsets are in bytes from its lowest address. */
struct pypy_frame_layout {
	__s32 size;
	__s32 fp;
	__s32 ra;
	__s32 entry;	  /* the frame's entry on the vmprof stack */
	__u32 max_pushed; /* the most bytes that stubs push below the frame */
};

#if defined(ARCH_X86_64)

/* The deepest stub is a write barrier in an allocation. A call may push arguments too. */
#define ARCH_PYPY_FRAME              \
	((struct pypy_frame_layout){ \
		.size = 0xc0, .fp = 0x60, .entry = 0x98, .ra = 0xb8, .max_pushed = 0x80 })

static inline enum unwind_hint arch_pypy_hint(__u64 code, const struct unwind_regs *regs)
{
	__u64 five_bytes = code & 0xffffffffff;

	/* sub $0xb8, %rsp; ret */
	if (code << 8 == 0x000000b8ec814800 || (__u8)code == 0xc3)
		return HINT_NO_FRAME;
	/* mov %rbp, 0x60(%rsp); mov %rsi, 0xb0(%rsp); lea 0x98(%rsp), %rax */
	if (five_bytes == 0x60246c8948 || five_bytes == 0xb024b48948 || five_bytes == 0x9824848d48)
		return HINT_SAVED_AT_SP;
	/* mov n(%rsi), %r10, and the three stores that fill in the entry at %rax */
	if (((code & 0xffffff) == 0x568b4c || (code & 0xffffff) == 0x10894c ||
	     (__u32)code == 0x08608948 || (__u32)code == 0x1040c748) &&
	    regs->r[0] == regs->r[ARCH_REG_SP] + ARCH_PYPY_FRAME.entry)
		return HINT_SAVED_AT_SP;
	return HINT_NONE;
}

#define ARCH_PYPY_NR_REGISTERS 13
#define ARCH_PYPY_GUARD_SIZE 0
#define arch_pypy_guard_target(insn, address) 0
#define ARCH_PYPY_HAS_SPANS 1
#define ARCH_PYPY_HAS_VECTORS 1
#define ARCH_PYPY_SLOW_PATH_TAIL 16 /* it may load r11, and then jumps back */

/* rcx, rax, rdx, rbx, rsi, rdi, r8 to r10, and r12 to r15 */
static inline __u32 arch_pypy_register(__u32 index)
{
	return 0xfedca98543102 >> 4 * index & 15;
}

#elif defined(ARCH_ARM64)

/* The deepest stub is a write barrier in an allocation, which saves 24 registers. */
#define ARCH_PYPY_FRAME \
	((struct pypy_frame_layout){ .size = 80, .ra = 0, .fp = 8, .entry = 32, .max_pushed = 256 })

static inline enum unwind_hint arch_pypy_hint(__u64 code, const struct unwind_regs *regs)
{
	__u32 insn = code, next = code >> 32;

	if (insn == 0xa9bb77fe || insn == INSN_RET) /* stp x30, x29, [sp, #-80]! */
		return HINT_NO_FRAME;
	/*
	 * stp x19, x20, [sp, #64]; or one of the three stores that fill in the vmprof entry, or the
	 * instruction before such a store.
	 */
	if (insn == 0xa90453f3 || insn == 0xf90013f0 || next == 0xf90013f0 || insn == 0xf90017f1 ||
	    next == 0xf90017f1 || insn == 0xf9001bf0 || next == 0xf9001bf0)
		return HINT_SAVED_AT_SP;
	return HINT_NONE;
}

#define ARCH_PYPY_NR_REGISTERS 16
#define ARCH_PYPY_GUARD_SIZE 4

/* x0 to x13, x19 and x20 */
static inline __u32 arch_pypy_register(__u32 index)
{
	return index < 14 ? index : index + 5;
}

static inline __u64 arch_pypy_guard_target(__u32 insn, __u64 address)
{
	/* b.cond */
	return (insn & 0xff000010) == 0x54000000 ? address + ((__s32)(insn << 8) >> 13) * 4LL : 0;
}

#else

#define ARCH_PYPY_FRAME ((struct pypy_frame_layout){})
#define arch_pypy_hint(code, regs) arch_hint(code)
#define ARCH_PYPY_NR_REGISTERS 0
#define arch_pypy_register(index) 0
#define ARCH_PYPY_GUARD_SIZE 0
#define arch_pypy_guard_target(insn, address) 0

#endif

#ifndef ARCH_PYPY_HAS_SPANS
#define ARCH_PYPY_HAS_SPANS 0
#define ARCH_PYPY_HAS_VECTORS 0
#define ARCH_PYPY_SLOW_PATH_TAIL 0
#endif
