// SPDX-License-Identifier: BSD-2-Clause
#include "runtime/pypy/splice.h"

#include "runtime/splice_rules.h"

/* Whether another file's frame lies between two eval frames of @stack. */
static bool has_callback(const struct native_stack *stack)
{
	size_t at = next_eval(stack, 0, EVAL);

	while (at < stack->count && stack->frames[at].origin != IN_OTHER_FILE)
		at++;
	return next_eval(stack, at, EVAL) < stack->count;
}

/*
 * Places unanchored groups in @stack, which is the stretch of native frames from index @base up to
 * the next anchor. If there are more groups than eval frames, nothing tells which groups lack one,
 * so the innermost are assumed to. That guess could put a function on the wrong side of a library
 * that calls back into Python, so the splice fails if the stretch has such a library.
 */
static bool splice_stretch(const struct native_stack *stack, size_t base,
			   struct splice_group *groups, size_t count)
{
	size_t evals = count_evals(stack, EVAL), at = next_eval(stack, 0, EVAL), extra = 0;

	if (stack->complete && count > evals) {
		if (!stack->count || has_callback(stack))
			return false;
		extra = count - evals;
		at = min(at, stack->count - 1);
	}
	if (stack->complete && !base && evals == count + 1)
		at = next_eval(stack, at + 1, EVAL);
	for (size_t i = 0; i < count; i++) {
		groups[i].at = base + at;
		if (i >= extra)
			at = next_eval(stack, min(at + 1, stack->count), EVAL);
	}
	return true;
}

/* Returns the frame that holds @anchor. The last frame has no known end, and must start there. */
static size_t find_compiled(const struct native_stack *stack, size_t from, u64 anchor)
{
	size_t at = find_holder(stack, from, anchor);

	return at == stack->count && from < at && stack->frames[at - 1].sp == anchor ? at - 1 : at;
}

bool pypy_splice(struct splice *splice)
{
	const struct native_stack *stack = &splice->stack;
	struct splice_group *groups = splice->groups;
	size_t count = splice->nr_groups;

	for (size_t first = 0, base = 0; first < count;) {
		size_t last = first, end = stack->count;
		struct native_stack stretch;

		while (last < count && !groups[last].anchor)
			last++;
		if (last < count) {
			end = groups[last].at = find_compiled(stack, base, groups[last].anchor);
			if (end == stack->count && stack->complete)
				return false;
			if (end < stack->count)
				stack->frames[end].is_compiled = true;
		}
		stretch = (struct native_stack){ stack->frames + base, end - base,
						 stack->complete || end < stack->count };
		if (!splice_stretch(&stretch, base, groups + first, last - first))
			return false;
		first = last + 1;
		base = min(end + 1, stack->count);
	}
	return true;
}
