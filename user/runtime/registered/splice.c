// SPDX-License-Identifier: BSD-2-Clause
#include "runtime/registered/splice.h"

#include "runtime/registered/abandoned.h"
#include "runtime/splice_rules.h"

/* The frame that entered a group, if that is still there, or else the one that had called it. */
static size_t find_enterer(const struct native_stack *stack, const struct splice_group *group)
{
	bool is_below = group->anchor < stack->frames[0].sp;
	size_t i = find_holder(stack, 0, group->anchor);

	/* Only now, since a signal stack may lie above the frames that it interrupted. */
	if (i == stack->count && is_below)
		i = 0;
	if (i == stack->count)
		return stack->complete ? SPLICE_NOWHERE : stack->count;
	if (returns_like_enterer(stack, i, group))
		return i;
	if (stack->frames[i].is_gap)
		return i;
	if (group->is_local)
		return SPLICE_NOWHERE; /* longjmp() has left it behind */
	return is_below && !i ? 0 : i + 1;
}

/* A function that is no eval function enters a frame for the one that it calls, or failing that,
 * for its caller. */
static size_t eval_for(const struct native_stack *stack, size_t enterer, size_t least)
{
	for (size_t i = min(enterer + 1, stack->count); enterer < stack->count && i-- > least;)
		if (stack->frames[i].eval)
			return i;
	return next_eval(stack, max(enterer, least), MAYBE_EVAL);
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
							     find_enterer(stack, &groups[i]);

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
	/* An interpreter that lists no frames at all is one whose frames cannot be read. */
	return splice->nr_groups;
}
