// SPDX-License-Identifier: BSD-2-Clause
#include "runtime/splice.h"

struct stack {
	const struct splice_frame *frames;
	size_t count;
	bool complete;
};

/* A frame reaches from its stack pointer to its caller's. Where the last one ends is not known. */
static bool holds(const struct stack *stack, size_t i, u64 address)
{
	return stack->frames[i].sp <= address && i + 1 < stack->count &&
	       address < stack->frames[i + 1].sp;
}

/* The first eval frame from @from on, or the number of frames. */
static size_t next_eval(const struct stack *stack, size_t from, enum eval_kind least)
{
	while (from < stack->count && stack->frames[from].eval != EVAL &&
	       stack->frames[from].eval != least)
		from++;
	return from;
}

static size_t count_evals(const struct stack *stack, enum eval_kind least)
{
	size_t count = 0;

	for (size_t i = next_eval(stack, 0, least); i < stack->count;
	     i = next_eval(stack, i + 1, least))
		count++;
	return count;
}

/*
 * With one eval frame too many, the innermost has yet to link its frame, or has just unlinked it.
 * With more, the outer ones are of a stack that a coroutine library has switched away from.
 */
static bool splice_in_order(const struct stack *stack, struct splice_group *groups, size_t count)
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

/* Where a group goes whose frame the native walk did not get to the end of. */
static size_t at_the_end(const struct stack *stack, size_t from, u64 anchor)
{
	size_t last = stack->count - 1;

	if (from <= last && stack->frames[last].eval && anchor >= stack->frames[last].sp)
		return last;
	return stack->count;
}

static bool splice_exactly(const struct stack *stack, struct splice_group *groups, size_t count)
{
	size_t from = 0;

	for (size_t i = 0; i < count; i++) {
		u64 anchor = groups[i].anchor;
		size_t at = next_eval(stack, from, anchor ? MAYBE_EVAL : EVAL);

		while (anchor && at < stack->count && !holds(stack, at, anchor))
			at = next_eval(stack, at + 1, MAYBE_EVAL);
		if (at == stack->count && stack->complete)
			return false;
		groups[i].at = at < stack->count ? at : at_the_end(stack, from, anchor);
		from = min(groups[i].at + 1, stack->count);
	}
	return true;
}

/* The frame that entered a group, if that is still there, or else the one that had called it. */
static size_t find_enterer(const struct stack *stack, const struct splice_group *group)
{
	bool is_below = group->anchor < stack->frames[0].sp;
	size_t i = 0;

	while (i < stack->count && !holds(stack, i, group->anchor))
		i++;
	/* Only now, since a signal stack may lie above the frames that it interrupted. */
	if (i == stack->count && is_below)
		i = 0;
	if (i == stack->count)
		return stack->complete ? SPLICE_NOWHERE : stack->count;
	if (i + 1 < stack->count && (u32)(stack->frames[i + 1].pc + 1) == group->return_address)
		return i;
	if (group->is_local)
		return SPLICE_NOWHERE; /* longjmp() has left it behind */
	return is_below && !i ? 0 : i + 1;
}

/* A function that is no eval function enters a frame for the one that it calls, or failing that,
 * for its caller. */
static size_t eval_for(const struct stack *stack, size_t enterer, size_t least)
{
	for (size_t i = min(enterer + 1, stack->count); enterer < stack->count && i-- > least;)
		if (stack->frames[i].eval)
			return i;
	return next_eval(stack, max(enterer, least), MAYBE_EVAL);
}

static void splice_nearby(const struct stack *stack, struct splice_group *groups, size_t count)
{
	size_t least = 0;

	for (size_t i = 0; i < count; i++) {
		size_t at = find_enterer(stack, &groups[i]);

		if (at != SPLICE_NOWHERE)
			at = eval_for(stack, at, least);
		/* Frames that were entered outside every eval function go with the outermost. */
		if (at == stack->count && stack->complete)
			at = least < stack->count && stack->frames[least].eval ? least :
										 SPLICE_NOWHERE;
		groups[i].at = at;
		if (at != SPLICE_NOWHERE)
			least = at;
	}
}

static bool is_in_stack(const struct stack *stack, u64 address)
{
	for (size_t i = 0; i < stack->count; i++)
		if (holds(stack, i, address))
			return true;
	return false;
}

/* While the runtime switches stacks, its frames are of the one and the native ones of the other. */
static bool splice_from_root(const struct stack *stack, struct splice_group *groups, size_t count)
{
	size_t evals = count_evals(stack, EVAL), at = next_eval(stack, 0, EVAL), first = 0;

	if (count && groups[count - 1].is_outside)
		groups[--count].at = stack->count;
	if (stack->complete) {
		if (evals > count + 1 || count > evals + 1 ||
		    (count && groups->anchor && !is_in_stack(stack, groups->anchor)))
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

/* Whether another file's frame lies between two eval frames of @stack. */
static bool has_callback(const struct stack *stack)
{
	size_t at = next_eval(stack, 0, EVAL);

	while (at < stack->count && !stack->frames[at].is_foreign)
		at++;
	return next_eval(stack, at, EVAL) < stack->count;
}

/*
 * Places groups that have no anchor in @stack, which is the stretch from frame @base up to the next
 * anchor. Nothing tells which of them have no eval frame. They are taken for the innermost, which
 * matters only if that could put a function on the wrong side of a library that calls back.
 */
static bool splice_stretch(const struct stack *stack, size_t base, struct splice_group *groups,
			   size_t count)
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

static size_t find_compiled(const struct stack *stack, size_t from, u64 anchor)
{
	size_t last = stack->count - 1;

	for (size_t i = from; i < stack->count; i++)
		if (holds(stack, i, anchor) || (i == last && stack->frames[i].sp == anchor))
			return i;
	return stack->count;
}

static bool splice_around_compiled(const struct stack *stack, struct splice_group *groups,
				   size_t count)
{
	for (size_t first = 0, base = 0; first < count;) {
		size_t last = first, end = stack->count;
		struct stack stretch;

		while (last < count && !groups[last].anchor)
			last++;
		if (last < count) {
			end = groups[last].at = find_compiled(stack, base, groups[last].anchor);
			if (end == stack->count && stack->complete)
				return false;
		}
		stretch = (struct stack){ stack->frames + base, end - base,
					  stack->complete || end < stack->count };
		if (!splice_stretch(&stretch, base, groups + first, last - first))
			return false;
		first = last + 1;
		base = min(end + 1, stack->count);
	}
	return true;
}

bool splice_groups(const struct splice_frame *frames, size_t nr_frames, bool complete,
		   enum anchoring anchoring, struct splice_group *groups, size_t nr_groups)
{
	struct stack stack = { frames, nr_frames, complete };

	if (!nr_frames)
		return !nr_groups;
	if (anchoring == ANCHOR_NONE)
		return splice_in_order(&stack, groups, nr_groups);
	if (anchoring == ANCHOR_EXACT)
		return splice_exactly(&stack, groups, nr_groups);
	if (anchoring == ANCHOR_STACK)
		return splice_from_root(&stack, groups, nr_groups);
	if (anchoring == ANCHOR_COMPILED)
		return splice_around_compiled(&stack, groups, nr_groups);
	splice_nearby(&stack, groups, nr_groups);
	return true;
}
