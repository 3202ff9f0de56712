/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * What one machine instruction does to the flow of control and to the registers that define a
 * frame. Each architecture's effects.h decodes instructions into this form, and
 * symbolize/unwind/infer_rule.c derives unwind rules from it. Registers are numbered as in frame.h.
 */
#pragma once

#include "arch/unwind.h"

/* A decoder may read this many bytes, whatever the size of the instruction. */
#define INSN_MAX_READ 32

enum insn_flow {
	FLOW_NEXT,
	FLOW_CALL,   /* goes on to the next instruction, if the callee returns */
	FLOW_JUMP,   /* to the target */
	FLOW_BRANCH, /* to the target, or to the next instruction */
	FLOW_RETURN,
	FLOW_TAIL_CALL,	   /* an indirect jump that can be nothing else */
	FLOW_MAYBE_RETURN, /* a conditional return */
	FLOW_TRAP,	   /* raises a signal, and is put where nothing should run */
	FLOW_INDIRECT,	   /* any other indirect jump */
	FLOW_UNKNOWN,	   /* no valid instruction, or none that a function would have */
};

enum effect_type {
	EFFECT_SET,	/* reg = base + offset */
	EFFECT_LOAD,	/* reg = *(base + offset) */
	EFFECT_STORE,	/* *(base + offset) = reg */
	EFFECT_CLOBBER, /* reg gets some other value */
};

struct insn_effect {
	__u8 type; /* enum effect_type */
	__u8 reg;
	__u8 base;
	__s32 offset;
};

/* For a register outside ARCH_FRAME_REGISTERS, only moves and address arithmetic are needed. */
struct insn {
	__u8 size;
	__u8 flow;	   /* enum insn_flow */
	bool uses_frame;   /* it addresses memory just below the frame pointer */
	bool clears_frame; /* it sets the frame pointer to 0 */
	__u8 nr_effects;
	__s32 target; /* from the start of the instruction; 0 for an indirect call */
	struct insn_effect effects[3]; /* in the order in which they happen */
};

static inline void insn_add(struct insn *insn, enum effect_type type, __u8 reg, __u8 base,
			    __s32 offset)
{
	insn->effects[insn->nr_effects++] = (struct insn_effect){ type, reg, base, offset };
}

static inline void insn_clobber(struct insn *insn, __u8 reg)
{
	insn_add(insn, EFFECT_CLOBBER, reg, 0, 0);
}

static inline bool insn_writes(const struct insn *insn, __u8 reg)
{
	for (int i = 0; i < insn->nr_effects; i++)
		if (insn->effects[i].reg == reg && insn->effects[i].type != EFFECT_STORE)
			return true;
	return false;
}

static inline bool insn_ends_function(const struct insn *insn)
{
	return insn->flow == FLOW_RETURN || insn->flow == FLOW_TAIL_CALL;
}

/* Returns whether the instruction has no known successor in its function. */
static inline bool insn_ends_path(const struct insn *insn)
{
	return insn_ends_function(insn) || insn->flow >= FLOW_TRAP;
}

static inline void insn_go_to(struct insn *insn, enum insn_flow flow, __s32 target)
{
	insn->flow = flow;
	insn->target = target;
}

/* The @width bits of @word from bit @low on, as a signed number. */
static inline __s32 signed_bits(__u32 word, int low, int width)
{
	return (__s32)(word << (32 - low - width)) >> (32 - width);
}
