/* SPDX-License-Identifier: BSD-2-Clause */
/* What arm64 instructions do to a frame. arch/README.md says what each name here means. */
#pragma once

#include <string.h>

#include "arch/insn.h"
#include "frame.h"

#define ARCH_FRAME_REGISTERS (1ULL << ARCH_REG_SP | 1ULL << ARCH_REG_FP | 1ULL << ARCH_REG_LR)
#define ARCH_LIBGCC_CONTEXT_RA 792

/* As a base or in address arithmetic, register 31 is the stack pointer. Elsewhere it is zero. */
static inline __u8 a64_data_register(__u32 number)
{
	return number % 32 == 31 ? UNWIND_NO_REG : number % 32;
}

static inline void a64_decode_flow(__u32 word, struct insn *insn)
{
	if (a64_is_call(word))
		insn_go_to(insn, FLOW_CALL, word >> 30 & 1 ? 0 : 4 * signed_bits(word, 0, 26));
	else if ((word & 0xfc000000) == 0x14000000) /* b */
		insn_go_to(insn, FLOW_JUMP, 4 * signed_bits(word, 0, 26));
	else if (word >> 24 == 0x54 || (word & 0x7e000000) == 0x34000000) /* b.cond, cbz */
		insn_go_to(insn, FLOW_BRANCH, 4 * signed_bits(word, 5, 19));
	else if ((word & 0x7e000000) == 0x36000000) /* tbz */
		insn_go_to(insn, FLOW_BRANCH, 4 * signed_bits(word, 5, 14));
	else if (word == INSN_RET || (word & ~0x400) == 0xd65f0bff) /* retaa, retab */
		insn->flow = FLOW_RETURN;
	else if ((word & 0xfffffc1f) == 0xd61f0000) /* br */
		insn->flow = FLOW_INDIRECT;
	else if ((word & 0xffe0001f) == 0xd4200000) /* brk */
		insn->flow = FLOW_TRAP;
	else if (word >> 24 != 0xd5 && word != INSN_SVC) /* not a hint or system instruction */
		insn->flow = FLOW_UNKNOWN;
}

static inline void a64_transfer(struct insn *insn, bool is_load, bool is_whole, __u32 reg,
				__u8 base, __s32 offset)
{
	if (is_whole)
		insn_add(insn, is_load ? EFFECT_LOAD : EFFECT_STORE, a64_data_register(reg), base,
			 offset);
	else if (is_load)
		insn_clobber(insn, a64_data_register(reg));
}

/* ldp and stp. Mode 1 is post-indexed, and mode 3 is pre-indexed. */
static inline void a64_decode_pair(__u32 word, struct insn *insn)
{
	bool is_vector = word >> 26 & 1, is_load = word >> 22 & 1, is_whole = word >> 30 == 2;
	__u32 mode = word >> 23 & 3, size = is_vector ? 4U << (word >> 30) : is_whole ? 8 : 4;
	__s32 step = signed_bits(word, 15, 7) * (__s32)size, offset = mode == 1 ? 0 : step;
	__u8 base = word >> 5 & 31;

	if (!is_vector) {
		/* The first register goes last, since it may be the base. */
		a64_transfer(insn, is_load, is_whole, word >> 10, base, offset + 8);
		a64_transfer(insn, is_load, is_whole, word, base, offset);
	}
	if (mode & 1)
		insn_add(insn, EFFECT_SET, base, base, step);
}

/* ldr and str with a constant offset, which is either scaled, or has a mode as for a pair. */
static inline void a64_decode_single(__u32 word, struct insn *insn)
{
	bool is_vector = word >> 26 & 1, is_load = word >> 22 & 3, is_scaled = word >> 24 & 1;
	bool is_whole = word >> 30 == 3 && !(word >> 23 & 1);
	__s32 step = is_scaled ? (__s32)(word >> 10 & 0xfff) * 8 : signed_bits(word, 12, 9);
	__u32 mode = is_scaled ? 0 : word >> 10 & 3;
	__u8 base = word >> 5 & 31;

	insn->uses_frame = base == ARCH_REG_FP && step < 0 && !mode && is_whole;
	if (!is_vector)
		a64_transfer(insn, is_load, is_whole, word, base, mode == 1 ? 0 : step);
	if (mode & 1)
		insn_add(insn, EFFECT_SET, base, base, step);
}

static inline void a64_decode_arithmetic(__u32 word, struct insn *insn)
{
	__s32 constant = (__s32)((word >> 10 & 0xfff) << (word >> 22 & 1 ? 12 : 0));
	/*
	 * add or sub of a constant or an extended register, or logic with a constant, that sets no
	 * flags
	 */
	bool may_set_sp = (word & 0x3f000000) == 0x11000000 || (word & 0x3fe00000) == 0x0b200000 ||
			  ((word & 0x1f800000) == 0x12000000 && (word >> 29 & 3) != 3);

	if ((word & 0xbf800000) == 0x91000000) /* add or sub of a constant, in 64 bits */
		insn_add(insn, EFFECT_SET, word & 31, word >> 5 & 31,
			 word >> 30 & 1 ? -constant : constant);
	else if ((word & 0xffe0ffe0) == 0xaa0003e0) /* mov */
		insn_add(insn, EFFECT_SET, a64_data_register(word), a64_data_register(word >> 16),
			 0);
	else
		insn_clobber(insn, may_set_sp ? word & 31 : a64_data_register(word));
}

#define arch_may_allocate(code) true

static inline void arch_decode(const __u8 *code, struct insn *insn)
{
	__u32 word;

	memcpy(&word, code, sizeof(word));
	*insn = (struct insn){ .size = sizeof(word) };
	insn->clears_frame = word == 0xd280001d || word == 0xaa1f03fd; /* mov x29, #0 or xzr */
	if ((word & 0x1c000000) == 0x14000000 || !(word >> 16))
		a64_decode_flow(word, insn);
	else if ((word & 0x3a000000) == 0x28000000)
		a64_decode_pair(word, insn);
	else if ((word & 0x3b000000) == 0x39000000 || (word & 0x3b200000) == 0x38000000)
		a64_decode_single(word, insn);
	else if ((word & 0x1c000000) == 0x10000000 || (word & 0x0e000000) == 0x0a000000)
		a64_decode_arithmetic(word, insn);
	else if ((word & 0xbe8003e0) == 0x0c8003e0 || (word & 0xffa0f81f) == 0x0420501f)
		insn_clobber(insn, ARCH_REG_SP); /* ld1 and the like with writeback; addvl, addpl */
}

static inline bool arch_ends_in_call(__u64 code)
{
	return a64_is_call(code >> 32);
}
