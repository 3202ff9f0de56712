// SPDX-License-Identifier: BSD-2-Clause
#include "runtime/registered/splice.h"

#include "runtime/registered/abandoned.h"
#include "runtime/splice_rules.h"

/* Returns the native frame that entered @group if it is still there, or else its caller. */
static size_t find_entering_frame(const struct native_stack *stack,
				  const struct splice_group *group)
{
	bool is_below = group->anchor < stack->frames[0].sp;
	size_t i = find_holder(stack, 0, group->anchor);

	/*
	 * This test comes second, as a signal stack may lie above the frames that it interrupted.
	 */
	if (i == stack->count && is_below)
		i = 0;
	if (i == stack->count)
		return stack->complete ? SPLICE_NOWHERE : stack->count;
	if (has_return_address_of(stack, i, group))
		return i;
	if (stack->frames[i].is_gap)
		return i;
	if (group->is_local)
		return SPLICE_NOWHERE; /* longjmp() has abandoned the group */
	return is_below && !i ? 0 : i + 1;
}

/*
 * Returns the eval frame for a group that native frame @entering entered. A function that is not an
 * eval function enters frames for the eval function that it calls or, if there is none, for the one
 * that called it.
 */
static size_t eval_for(const struct native_stack *stack, size_t entering, size_t least)
{
	for (size_t i = min(entering + 1, stack->count); entering < stack->count && i-- > least;)
		if (stack->frames[i].eval)
			return i;
	return next_eval(stack, max(entering, least), MAYBE_EVAL);
}

bool registered_splice(struct splice *splice)
{
	const struct native_stack *stack = &splice->stack;
	struct splice_group *groups = splice->groups;
	bool has_eval = count_evals(stack, MAYBE_EVAL);
	size_t least = 0;

	registered_find_abandoned(splice);
	for (size_t i = 0; i < splice->nr_groups; i++) {
		size_t at = groups[i].at == SPLICE_NOWHERE ? SPLICE_NOWHERE :
							     find_entering_frame(stack, &groups[i]);

		if (at < stack->count && (!has_eval || stack->frames[at].is_gap))
			at = max(at, least);
		else if (at != SPLICE_NOWHERE)
			at = eval_for(stack, at, least);
		/* Frames that were entered outside every eval function go with the outermost. */
		if (at == stack->count && stack->complete)
			at = least < stack->count && stack->frames[least].eval ? least :
										 SPLICE_NOWHERE;
		groups[i].at = at;
		if (at != SPLICE_NOWHERE)
			least = at;
	}
	for (size_t i = 0; i < stack->count; i++)
		stack->frames[i].is_idle = true;
	/* If the interpreter lists no frames at all, its frames count as unreadable. */
	return splice->nr_groups;
}
