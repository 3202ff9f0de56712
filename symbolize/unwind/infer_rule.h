/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Infers unwind rules from machine code, where no table gives them.
 *
 * A function must undo its frame before it returns. So the search follows the code forwards from an
 * address to a return, and then applies each instruction's effects backwards to the rule that holds
 * at a return. This needs neither symbols nor the start of the function. The search finds no rule
 * where no path returns, or where two paths disagree.
 */
#pragma once

#include "arch/insn.h"
#include "base/intern.h"
#include "base/u64map.h"

#define INFERENCE_BLOCK_SIZE 64

enum code_kind {
	CODE_FOREIGN,  /* the search must not follow this code */
	CODE_FUNCTION, /* the same, but a function starts here, so a jump to it is a tail call */
	CODE_READ,
};

/* What a search assumes. The result of any but the first must be checked against the stack. */
enum inference_mode {
	INFER_STRICT, /* nothing: a path ends at an indirect jump */
	/*
	 * A subroutine may move its return address to any register or slot, and run in its caller's
	 * frame. Any register or slot may hold the stack pointer's old value. If calls push their
	 * return address, an indirect jump is a tail call.
	 */
	INFER_TAIL_CALLS,
	/* An indirect jump stays in its function, and so does the instruction that follows it. */
	INFER_SWITCHES,
	NR_INFERENCE_MODES,
};

typedef VEC(struct insn_finding *) finding_list;

/* Set the first four members, and zero the rest. */
struct inference {
	/* For CODE_READ, points @code at the INSN_MAX_READ bytes from @address on. */
	enum code_kind (*read)(void *context, u64 address, const u8 **code);
	void *context;
	/* Inference stops when @nr_decoded reaches this, or crafted code could take hours. */
	u64 max_decoded;
	enum inference_mode mode;

	struct u64map blocks; /* each has the results for INFERENCE_BLOCK_SIZE bytes of code */
	size_t nr_results;    /* that have been cached since the last reset */
	struct intern_table states;
	finding_list failed; /* of the addresses that have led nowhere in this search */
	u64 frontier;	     /* where a path of this search was given up for its length, or 0 */
	u64 nr_decoded;	     /* instructions, by all searches so far */
};

/* Frees the cached results. @inference can be used again. */
void inference_reset(struct inference *inference);

/* The @size bytes of code at @start, before and after they changed. */
struct code_change {
	u64 start;
	size_t size;
	const u8 *old, *new;
};

/*
 * Drops the cached results of that code, unless its prologues and the instructions with results
 * still do the same to the frame, as after a JIT compiler has redirected a call. Results elsewhere
 * stay, even those that came from this code. The @read function may call this.
 */
void inference_update(struct inference *inference, const struct code_change *change);

/*
 * Sets @rule for the instruction at @address, or returns false. Its kind is UNWIND_INFERRED, or
 * with INFER_TAIL_CALLS it may be UNWIND_CFA_LOADED.
 */
bool infer_rule(struct inference *inference, u64 address, struct unwind_rule *rule);

/* Like infer_rule(), but also gets through a function too long for one search. */
bool infer_distant_rule(struct inference *inference, u64 address, struct unwind_rule *rule);

/* Both fail if there is no code at @address. The second then returns 0, and otherwise 8 bytes. */
bool inference_decode(struct inference *inference, u64 address, struct insn *insn);
u64 inference_code_at(struct inference *inference, u64 address);

/*
 * Returns whether the next few instructions access variables below the frame pointer, which code
 * that uses that register for anything else has no reason to do. This is weaker evidence than a
 * rule, for code that never returns, such as an interpreter's loop.
 */
bool uses_frame_pointer(struct inference *inference, u64 address);

/*
 * Returns whether the code at @address goes on to pop a frame record. On the way, it may reload the
 * frame pointer from outside the stack, as code does that has left its own stack for a call.
 */
bool pops_frame_record(struct inference *inference, u64 address);

/*
 * Returns whether the function that holds @address sets the frame pointer just before it allocates
 * its frame. @rule is the rule at @address. The nearest allocation of that size before @address is
 * assumed to be this function's.
 */
bool sets_frame_pointer(struct inference *inference, u64 address, const struct unwind_rule *rule);

/*
 * Returns whether the code has just cleared the frame pointer, which is how the ABI marks the
 * outermost frame, and goes on from @address to switch to another stack.
 */
bool is_scheduler_loop(struct inference *inference, u64 address);

/* Returns whether the code at @address runs straight into a trap, without popping a frame. */
bool runs_into_trap(struct inference *inference, u64 address);
