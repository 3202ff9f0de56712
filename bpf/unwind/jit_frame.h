/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Helpers for a runtime's step.h, which finds the frames of its generated code: see jit.h. */
#pragma once

#include "bpf/unwind/step.h"

#define STILL_IN_REGISTER ((struct unwind_save){ UNWIND_SAME, 0 })

UNWIND_INLINE __u64 interrupted_code(struct unwinder *u)
{
	return u->state.interrupted ? unwind_read_code(u, u->state.regs.pc) : 0;
}

/* The frame ends @size bytes above the stack pointer. @fp and @ra are offsets from that end. */
UNWIND_INLINE void set_frame_rule(struct unwind_rule *rule, __s32 size, struct unwind_save fp,
				  __s32 ra)
{
	*rule = (struct unwind_rule){
		.kind = UNWIND_CFA,
		.cfa_reg = ARCH_REG_SP,
		.cfa_offset = size,
		.save[UNWIND_FP] = fp,
		.save[UNWIND_AUX] = { UNWIND_LOST, 0 },
		.save[UNWIND_RA] = { UNWIND_AT_CFA, ra },
	};
}

/* A runtime enters generated code by an indirect call. */
UNWIND_INLINE bool returns_to_runtime(struct unwinder *u, const struct jit_runtime *jit,
				      __u64 address)
{
	return arch_ends_in_indirect_call(unwind_read_runtime_code(u, jit, address - 8));
}
