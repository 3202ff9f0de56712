/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Works out unwind rules from machine code, where no table gives them.
 *
 * A function must undo its frame before it returns. So the code is followed forwards from an
 * address to a return, and what each instruction on the way does is applied backwards to the rule
 * that holds at a return. This needs neither symbols nor the start of the function. It finds
 * nothing where no path returns, or where two paths disagree.
 */
#pragma once

#include "arch/insn.h"
#include "base/intern.h"
#include "base/u64map.h"

enum code_kind {
	CODE_FOREIGN,  /* not the inference's to follow */
	CODE_FUNCTION, /* the same, but it starts a function, so a jump there is a tail call */
	CODE_READ,
};

/* Set the first three members, and zero the rest. */
struct inference {
	/* For CODE_READ, points @code at the INSN_MAX_READ bytes from @address on. */
	enum code_kind (*read)(void *context, u64 address, const u8 **code);
	void *context;
	/* No rule is found once @nr_decoded gets here. Crafted code could take hours otherwise. */
	u64 max_decoded;

	struct u64map results; /* by address */
	struct intern_table states;
	VEC(u64) failed; /* the addresses that have led nowhere in this search */
	u64 nr_decoded;	 /* instructions, by all searches so far */
};

/* Forgets what was found. The inference may be used again, as when the code has changed. */
void inference_reset(struct inference *inference);

/* Gives the rule for the instruction at @address, of the kind UNWIND_INFERRED, if it can. */
bool infer_rule(struct inference *inference, u64 address, struct unwind_rule *rule);

/*
 * Weaker evidence, for code that never returns, such as an interpreter's: whether the next few
 * instructions keep variables below the frame pointer. Code that uses that register for anything
 * else has no cause to.
 */
bool uses_frame_pointer(struct inference *inference, u64 address);

/*
 * Whether the function around @address, whose rule there is @rule, sets the frame pointer right
 * before it allocates its frame. The nearest such allocation before @address is taken for its own.
 */
bool sets_frame_pointer(struct inference *inference, u64 address, const struct unwind_rule *rule);

/* Whether the code runs straight into a trap, and takes down no frame. */
bool runs_into_trap(struct inference *inference, u64 address);
