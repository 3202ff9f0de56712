/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * What the code that PyPy generates looks like on each architecture. `code` is the eight bytes at
 * an address, as a little-endian number.
 *
 *   ARCH_PYPY_FRAME		The size of its frames, and where things lie in them.
 *   arch_pypy_hint()		Like arch_hint(), for the instructions at which a frame is not
 *whole. ARCH_PYPY_NR_REGISTERS	How many registers its JIT allocates. With 0, no frames are read.
 *   arch_pypy_register()	The slot in struct unwind_regs of each of those.
 *   ARCH_PYPY_HAS_SPANS	Its map of its code has the inlined calls.
 *   ARCH_PYPY_HAS_VECTORS	Its JIT can vectorise loops, for which guards have one more field.
 *   ARCH_PYPY_SLOW_PATH_TAIL	If slow paths lie out of line, one jumps back within so many bytes
 *				of its call.
 *   ARCH_PYPY_GUARD_SIZE	If a guard records only its failure stub, the size of the branch
 *that leads there. arch_pypy_guard_target() decodes that branch.
 */
#pragma once

#include "frame.h"

/* A frame of the code that PyPy generates, in bytes from its lowest address. */
struct pypy_frame_layout {
	__s32 size;
	__s32 fp;
	__s32 ra;
	__s32 entry;	  /* in the thread's list of frames */
	__u32 max_pushed; /* below the frame, by its stubs */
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
	/* stp x19, x20, [sp, #64]; then each of the entry's three stores, and what comes before it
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
