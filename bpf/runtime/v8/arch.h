/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * What V8's code looks like on each architecture. User space includes this file too.
 *
 *   ARCH_V8_BYTECODE, ARCH_V8_OFFSET	the interpreter's registers: its bytecode, and where it is
 *   ARCH_V8_SAVED_EXIT			from an entry frame, where it keeps the last exit frame
 *   ARCH_V8_SAVED_FAST			the same for a fast call's frame, whose pc lies below
 *   arch_v8_ends_in_call()		whether eight bytes of generated code do
 *   arch_v8_branch_target()		where the conditional jump that starts them leads, or 0
 *   arch_v8_moves_frame()		whether their first instruction may build or remove a frame
 *   arch_v8_return_register()		which has the return address there, or UNWIND_NO_REG
 *   arch_v8_field_of()			which field of its argument a getter's code loads, or 0
 */
#pragma once

#include "frame.h"

#define V8_GETTER_WORDS 8

#if defined(ARCH_X86_64)

#define ARCH_V8_BYTECODE 12
#define ARCH_V8_OFFSET 9
#define ARCH_V8_SAVED_EXIT (-64)
#define ARCH_V8_SAVED_FAST (-72)

static inline bool arch_v8_ends_in_call(__u64 code)
{
	return (__u8)(code >> 24) == 0xe8 || arch_ends_in_indirect_call(code);
}

static inline __u64 arch_v8_branch_target(__u64 code, __u64 address)
{
	return (__u8)code == 0x0f ? arch_jump_target(code, address) : 0;
}

static inline bool arch_v8_moves_frame(__u64 code)
{
	return arch_hint(code) != HINT_NONE;
}

/* To drop more arguments than it has declared, a function pops its return address. */
static inline __u32 arch_v8_return_register(__u64 code)
{
	if ((code & 0x3ffffb) == 0x248d48) /* lea n(%rsp,%reg,8), %rsp */
		code >>= code >> 22 & 1 ? 40 : 32;
	if ((code & 0xfff8ff) == 0xc35041) /* push %r8 or a later one; ret */
		return 8 + (code >> 8 & 7);
	return UNWIND_NO_REG;
}

static inline __u32 arch_v8_field_of(const __u32 code[V8_GETTER_WORDS])
{
	const __u8 *bytes = (const __u8 *)code;
	__u32 offset;

	for (__u32 at = 0; at + 3 + sizeof(offset) <= V8_GETTER_WORDS * sizeof(*code); at++) {
		/* mov n(%rdi), %rax; or cmpq $0, n(%rdi) */
		if (bytes[at] == 0x48 && ((bytes[at + 1] == 0x8b && bytes[at + 2] == 0x87) ||
					  (bytes[at + 1] == 0x83 && bytes[at + 2] == 0xbf))) {
			__builtin_memcpy(&offset, bytes + at + 3, sizeof(offset));
			return offset;
		}
	}
	return 0;
}

#elif defined(ARCH_ARM64)

#define ARCH_V8_BYTECODE 20
#define ARCH_V8_OFFSET 19
#define ARCH_V8_SAVED_EXIT (-24)
#define ARCH_V8_SAVED_FAST (-40)

static inline bool arch_v8_ends_in_call(__u64 code)
{
	return a64_is_call(code >> 32);
}

static inline __u64 arch_v8_branch_target(__u64 code, __u64 address)
{
	/* b.cond; cbz, cbnz */
	bool is_branch = (code & 0xff000010) == 0x54000000 || (code & 0x7e000000) == 0x34000000;

	return is_branch ? address + ((__s32)(code << 8) >> 13) * 4LL : 0;
}

/* The other registers are pushed before the frame record, and are popped after it, in pairs. */
static inline bool arch_v8_moves_frame(__u64 code)
{
	return arch_hint(code) != HINT_NONE || (code & 0xfe0003e0) == 0xa80003e0;
}

#define arch_v8_return_register(code) ARCH_REG_LR

/* A large offset is added to the argument first, or is put in a register of its own. */
static inline __u32 arch_v8_field_of(const __u32 code[V8_GETTER_WORDS])
{
	__u32 offset = 0;

	for (int i = 0; i < V8_GETTER_WORDS && code[i] != INSN_RET; i++) {
		__u32 insn = code[i];

		if ((insn & 0xffc003e0) == 0x91400000) /* add xN, x0, #n, lsl 12 */
			offset = (insn >> 10 & 0xfff) << 12;
		else if ((insn & 0x7fe00000) == 0x52800000) /* mov xN, #n */
			offset = insn >> 5 & 0xffff;
		else if ((insn & 0x7fe00000) == 0x72a00000) /* movk xN, #n, lsl 16 */
			offset |= (insn >> 5 & 0xffff) << 16;
		else if ((insn & 0xffc00000) == 0xf9400000) /* ldr xN, [xM, #n] */
			return offset + (insn >> 10 & 0xfff) * 8;
		else if ((insn & 0xffe00c00) == 0xf8600800) /* ldr xN, [x0, xM] */
			return offset;
	}
	return 0;
}

#else /* User space leaves V8 to the native unwinder, so the walker never runs. */

#define ARCH_V8_BYTECODE 0
#define ARCH_V8_OFFSET 0
#define ARCH_V8_SAVED_EXIT 0
#define ARCH_V8_SAVED_FAST 0
#define arch_v8_ends_in_call(code) false
#define arch_v8_branch_target(code, address) 0
#define arch_v8_moves_frame(code) false
#define arch_v8_return_register(code) UNWIND_NO_REG
#define arch_v8_field_of(code) 0

#endif
