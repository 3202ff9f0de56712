// SPDX-License-Identifier: BSD-2-Clause
#include "runtime/splice_rules.h"

#include "bpf/abi/sample.h"

bool splice_without_eval(const struct native_stack *stack, struct splice_group *groups,
			 size_t count)
{
	size_t gap = 0;

	if (count && groups->anchor && find_holder(stack, 0, groups->anchor) == stack->count)
		return false;
	while (gap < stack->count && !stack->frames[gap].is_gap)
		gap++;
	for (size_t i = 0; i < count; i++)
		groups[i].at = groups[i].is_outside ? SPLICE_NOWHERE : gap;
	return true;
}

/* The native walk takes the bridges in order. A group beyond its last frame was never reached. */
bool splice_bridges(struct splice *splice)
{
	const struct native_stack *stack = &splice->stack;
	size_t at = 0;

	for (size_t i = 0; i < splice->nr_groups; i++) {
		struct splice_group *group = &splice->groups[i];

		while (at < stack->count && !stack->frames[at].is_bridge)
			at++;
		if (at == stack->count && stack->complete)
			return false;
		/* The walker has crossed this bridge, but the native walk has refused to. */
		if (group->anchor && at + 1 == stack->count)
			return false;
		if (group->anchor > BRIDGE_FRAMELESS && at < stack->count &&
		    !holds(stack, at, group->anchor))
			return false;
		group->is_outside = false;
		group->at = at;
		at += at < stack->count;
	}
	return true;
}
