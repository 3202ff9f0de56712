/* SPDX-License-Identifier: BSD-2-Clause */
/* Helpers for the runtimes' splice rules. */
#pragma once

#include "runtime/splice.h"

/*
 * Returns whether frame @i holds the stack @address. A frame spans from its stack pointer to its
 * caller's. The end of the last frame is unknown, so that frame holds nothing.
 */
static inline bool holds(const struct native_stack *stack, size_t i, u64 address)
{
	return stack->frames[i].sp <= address && i + 1 < stack->count &&
	       address < stack->frames[i + 1].sp;
}

/* The first frame from @from on that holds @address, or the number of frames. */
static inline size_t find_holder(const struct native_stack *stack, size_t from, u64 address)
{
	while (from < stack->count && !holds(stack, from, address))
		from++;
	return from;
}

/*
 * The first eval frame from @from on, or the number of frames. MAYBE_EVAL frames count too if
 * @least is MAYBE_EVAL.
 */
static inline size_t next_eval(const struct native_stack *stack, size_t from, enum eval_kind least)
{
	while (from < stack->count && stack->frames[from].eval != EVAL &&
	       stack->frames[from].eval != least)
		from++;
	return from;
}

static inline size_t count_evals(const struct native_stack *stack, enum eval_kind least)
{
	size_t count = 0;

	for (size_t i = next_eval(stack, 0, least); i < stack->count;
	     i = next_eval(stack, i + 1, least))
		count++;
	return count;
}

/*
 * For a rule that matches by order, when a complete stack has no eval frame. Places the groups in
 * the first gap, or else beyond the native frames. Returns false if no frame holds the first
 * group's anchor.
 */
bool splice_without_eval(const struct native_stack *stack, struct splice_group *groups,
			 size_t count);

/* The whole rule of a runtime with bridges, each of which is a group. */
bool splice_bridges(struct splice *splice);
