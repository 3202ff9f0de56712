/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * What the code that YJIT and ZJIT generate looks like on each architecture. @code is the eight
 * bytes at an address, as a little-endian number.
 *
 * arch_ruby_hint()
 *     Like arch_hint(): recognises the instructions at which a frame is only partly set up.
 * ARCH_YJIT_MAX_FRAME
 *     How many bytes to search for a return address, or 0 if YJIT always has a frame pointer.
 * ARCH_ZJIT_FIRST_CODE
 *     The first bytes of ZJIT's code region, or 0 if ZJIT need not be told from YJIT.
 */
#pragma once

#include "frame.h"

#if defined(ARCH_X86_64)

static inline enum unwind_hint arch_ruby_hint(__u64 code, const struct unwind_regs *regs)
{
	/* push %rbp, which YJIT does a second time to align the stack */
	if ((__u8)code == 0x55 && regs->r[ARCH_REG_SP] % 16)
		return HINT_NO_FRAME;
	/* ret, alone or after mov $n, %eax */
	if ((__u8)code == 0xc3 || (code & 0xff00000000ff) == 0xc300000000b8)
		return HINT_NO_FRAME;
	return (code & 0xffffff) == 0xe58948 ? HINT_SAVED_AT_SP : HINT_NONE; /* mov %rsp, %rbp */
}

/* The return address, three saved registers, and at most nine more around a call. */
#define ARCH_YJIT_MAX_FRAME 128

/* push %rbp; mov %rsp, %rbp; push %r13; push %rbx; and half of push %r12 */
#define ARCH_ZJIT_FIRST_CODE 0x41535541e5894855

#elif defined(ARCH_ARM64)

static inline enum unwind_hint arch_ruby_hint(__u64 code, const struct unwind_regs *regs)
{
	/* mov x0, #n; ret */
	if ((code & 0xffffffffffe0001f) == ((__u64)INSN_RET << 32 | 0xd2800000))
		return HINT_NO_FRAME;
	return arch_hint(code);
}

#else

#define arch_ruby_hint(code, regs) arch_hint(code)

#endif

#ifndef ARCH_YJIT_MAX_FRAME
#define ARCH_YJIT_MAX_FRAME 0
#define ARCH_ZJIT_FIRST_CODE 0
#endif
