/* SPDX-License-Identifier: BSD-2-Clause */
/* What POWER instructions do to a frame. arch/README.md says what each name here means. */
#pragma once

#include <string.h>

#include "arch/insn.h"
#include "frame.h"

/* The return address passes through r0 on its way to the stack, and back. */
#define ARCH_FRAME_REGISTERS (1ULL << ARCH_REG_SP | 1ULL << ARCH_REG_FP | 1ULL << ARCH_REG_LR | 1)
#define ARCH_LIBGCC_CONTEXT_RA 904

static inline bool ppc_is_branch(__u32 word)
{
	/* b and bc; bclr and bcctr */
	return word >> 26 == 18 || word >> 26 == 16 ||
	       (word >> 26 == 19 && (word >> 1 & 0x1ff) == 16);
}

static inline void ppc_decode_flow(__u32 word, struct insn *insn)
{
	bool is_certain = (word >> 21 & 0x14) == 0x14;

	if (word & 1) /* it sets the link register */
		insn_go_to(insn, FLOW_CALL, word >> 26 == 18 ? signed_bits(word & ~3, 0, 26) : 0);
	else if (word & 2 || (word >> 26 == 19 && word & 0x400)) /* absolute, or through CTR */
		insn->flow = FLOW_UNKNOWN;
	else if (word >> 26 == 18)
		insn_go_to(insn, FLOW_JUMP, signed_bits(word, 0, 26));
	else if (word >> 26 == 16)
		insn_go_to(insn, is_certain ? FLOW_JUMP : FLOW_BRANCH, signed_bits(word, 0, 16));
	else
		insn->flow = is_certain ? FLOW_RETURN : FLOW_MAYBE_RETURN;
}

/* The instructions of primary opcode 31. */
static inline void ppc_decode_extended(__u32 word, struct insn *insn)
{
	__u8 rt = word >> 21 & 31, ra = word >> 16 & 31, rb = word >> 11 & 31;
	__u32 extended = word >> 1 & 0x3ff;

	if ((word & 0xfc1fffff) == 0x7c0802a6) /* mflr */
		insn_add(insn, EFFECT_SET, rt, ARCH_REG_LR, 0);
	else if ((word & 0xfc1fffff) == 0x7c0803a6) /* mtlr */
		insn_add(insn, EFFECT_SET, ARCH_REG_LR, rt, 0);
	else if (extended == 444 && rt == rb) /* mr */
		insn_add(insn, EFFECT_SET, ra, rt, 0);
	else if (extended == 181) /* stdux */
		insn_clobber(insn, ra);
	else if (extended == 266 || extended == 40) /* add, subf */
		insn_clobber(insn, rt);
	else if (word == 0x7fe00008) /* trap */
		insn->flow = FLOW_TRAP;
}

#define arch_may_allocate(code) true

static inline void arch_decode(const __u8 *code, struct insn *insn)
{
	__u32 word, opcode;
	__u8 rt, ra;

	memcpy(&word, code, sizeof(word));
	opcode = word >> 26;
	rt = word >> 21 & 31;
	ra = word >> 16 & 31 ?: UNWIND_NO_REG;		      /* as a base, r0 is zero */
	*insn = (struct insn){ .size = opcode == 1 ? 8 : 4 }; /* 1 is a prefix */
	if (ppc_is_branch(word)) {
		ppc_decode_flow(word, insn);
	} else if (opcode == 14 || opcode == 15) { /* addi, addis */
		insn_add(insn, EFFECT_SET, rt, ra, (__s16)word * (opcode == 15 ? 65536 : 1));
	} else if ((opcode == 58 || opcode == 62) && !(word & 2)) { /* ld and std; ldu and stdu */
		insn_add(insn, opcode == 58 ? EFFECT_LOAD : EFFECT_STORE, rt, ra, (__s16)word & ~3);
		if (word & 1)
			insn_add(insn, EFFECT_SET, ra, ra, (__s16)word & ~3);
	} else if (opcode == 31) {
		ppc_decode_extended(word, insn);
	} else if (!opcode) { /* such as the zero that starts a traceback table */
		insn->flow = FLOW_UNKNOWN;
	}
}

static inline bool arch_ends_in_call(__u64 code)
{
	return ppc_is_branch(code >> 32) && code >> 32 & 1;
}
