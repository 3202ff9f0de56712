// SPDX-License-Identifier: BSD-2-Clause
#include "runtime/splice_rules.h"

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
