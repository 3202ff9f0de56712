// SPDX-License-Identifier: BSD-2-Clause
#include "runtime/cpython/splice.h"

#include "runtime/cpython/generated.h"
#include "runtime/cpython/layout.h"
#include "runtime/registry.h"
#include "runtime/splice_rules.h"

/*
 * If there is one more eval frame than groups, the innermost has not linked its Python frame yet,
 * or has just unlinked it. If there are more, the outer eval frames run Python frames that the
 * walker did not reach.
 */
static bool splice_in_order(const struct native_stack *stack, struct splice_group *groups,
			    size_t count)
{
	enum eval_kind least = count_evals(stack, EVAL) < count ? MAYBE_EVAL : EVAL;
	size_t evals = count_evals(stack, least), at = 0;

	if (stack->complete && evals < count)
		return false;
	if (stack->complete && evals == count + 1)
		at = next_eval(stack, 0, least) + 1;
	for (size_t i = 0; i < count; i++) {
		groups[i].at = next_eval(stack, min(at, stack->count), least);
		at = groups[i].at + 1;
	}
	return true;
}

/*
 * Places a group whose anchor no frame holds: in the last native frame, whose end is unknown, if
 * that is an eval frame that could hold it, and otherwise beyond the native frames.
 */
static size_t at_the_end(const struct native_stack *stack, size_t from, u64 anchor)
{
	size_t last = stack->count - 1;

	if (from <= last && stack->frames[last].eval && anchor >= stack->frames[last].sp)
		return last;
	return stack->count;
}

/*
 * A greenlet starts with a cframe of its own. Near the start of 3.10's eval function, the walker
 * mistakes that spare cframe for a call that has no Python frame yet, and so gives each group its
 * caller's anchor. This recognises that case.
 */
static bool is_shifted(const struct native_stack *stack, const struct splice_group *groups,
		       size_t count)
{
	return stack->frames[0].eval && count_evals(stack, EVAL) == count &&
	       groups[count - 1].anchor >= stack->frames[stack->count - 1].sp;
}

static bool splice_exactly(const struct native_stack *stack, struct splice_group *groups,
			   size_t count)
{
	bool has_eval = count_evals(stack, MAYBE_EVAL);
	size_t from = 0;

	for (size_t i = 0; i < count; i++) {
		u64 anchor = groups[i].anchor;
		size_t at =
			anchor ? find_holder(stack, from, anchor) : next_eval(stack, from, EVAL);
		bool is_gap = at < stack->count && stack->frames[at].is_gap;

		if (has_eval && at < stack->count && !stack->frames[at].eval && !is_gap)
			at = stack->count;
		if (has_eval && at == stack->count && stack->complete)
			return i == count - 1 && is_shifted(stack, groups, count) &&
			       splice_in_order(stack, groups, count);
		groups[i].at = at < stack->count ? at : at_the_end(stack, from, anchor);
		from = min(groups[i].at + !is_gap, stack->count);
	}
	return true;
}

bool cpython_splice(struct splice *splice)
{
	struct native_stack *stack = &splice->stack;

	cpython_mark_generated_code(splice);
	/* CPython is unaware of a C library's coroutines, so its frames go on past their root. */
	stack->complete &= !splice->is_coroutine;
	if (splice->sample->mapped->runtime->release != PYTHON(9))
		return splice_exactly(stack, splice->groups, splice->nr_groups);
	if (stack->complete && !count_evals(stack, MAYBE_EVAL))
		return splice_without_eval(stack, splice->groups, splice->nr_groups);
	return splice_in_order(stack, splice->groups, splice->nr_groups);
}
