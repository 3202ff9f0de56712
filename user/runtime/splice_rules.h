/* SPDX-License-Identifier: BSD-2-Clause */
/* What the runtimes' splice rules share. */
#pragma once

#include "runtime/splice.h"

/* A frame reaches from its stack pointer to its caller's. Where the last one ends is not known. */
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

/* The first eval frame from @from on, or the number of frames. */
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
 * For a rule that matches by order, when a complete stack has no eval frame. The groups ran in the
 * first gap, or else somewhere beyond the native frames.
 */
bool splice_without_eval(const struct native_stack *stack, struct splice_group *groups,
			 size_t count);
