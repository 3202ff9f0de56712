// SPDX-License-Identifier: BSD-2-Clause
#include "runtime/ruby/splice.h"

#include "runtime/splice_rules.h"

/* Fails during a fiber switch, when the Ruby and the native frames belong to different fibers. */
static bool splice_from_root(const struct native_stack *stack, struct splice_group *groups,
			     size_t count)
{
	size_t evals = count_evals(stack, EVAL), at = next_eval(stack, 0, EVAL), first = 0;

	/* C methods that native code has called, as in an enumerator's fiber, follow the root. */
	if (count && groups[count - 1].is_outside)
		groups[--count].at = stack->count - stack->complete;
	if (stack->complete) {
		if (evals > count + 1 || count > evals + 1 ||
		    (count && groups->anchor &&
		     find_holder(stack, 0, groups->anchor) == stack->count))
			return false;
		if (evals > count)
			at = next_eval(stack, at + 1, EVAL);
		if (count > evals)
			groups[first++].at = evals ? at : SPLICE_NOWHERE;
	}
	for (size_t i = first; i < count; i++) {
		groups[i].at = at;
		at = next_eval(stack, min(at + 1, stack->count), EVAL);
	}
	return true;
}

bool ruby_splice(struct splice *splice)
{
	const struct native_stack *stack = &splice->stack;
	bool caller_is_own = false;

	/* Generated code that Ruby's own file has called is the code of YJIT or ZJIT. */
	for (size_t i = stack->count; i--;) {
		struct splice_frame *frame = &stack->frames[i];

		frame->is_compiled = frame->origin == IN_GENERATED_CODE && caller_is_own;
		caller_is_own = frame->is_compiled || frame->origin == IN_RUNTIME;
	}
	if (stack->complete && !count_evals(stack, MAYBE_EVAL))
		return splice_without_eval(stack, splice->groups, splice->nr_groups);
	return splice_from_root(stack, splice->groups, splice->nr_groups);
}
