// SPDX-License-Identifier: BSD-2-Clause
#include "runtime/splice_rules.h"

#include "bpf/abi/sample.h"
#include "runtime/registry.h"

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

/* Whether the native walk would not take bridge @index from @frame: see take_bridge(). */
static bool has_refused(const struct splice *splice, size_t index, const struct splice_frame *frame)
{
	u64 record = splice->groups[index].anchor;

	for (const struct interp_item *item = splice->sample->items;
	     item < splice->sample->items_end; item++)
		if (item->type == ITEM_BRIDGE && !index--)
			return (item->value & BRIDGE_EXACT &&
				item->value != (frame->sp | BRIDGE_EXACT)) ||
			       (record != BRIDGE_FRAMELESS && frame->sp > record);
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
		/* The native walk may also end here for want of a copy of the stack. */
		if (group->anchor && at + 1 == stack->count &&
		    has_refused(splice, i, &stack->frames[at]))
			return false;
		if (group->anchor > BRIDGE_FRAMELESS && at + 1 < stack->count &&
		    !holds(stack, at, group->anchor))
			return false;
		group->is_outside = false;
		group->at = at;
		at += at < stack->count;
	}
	return true;
}
