// SPDX-License-Identifier: BSD-2-Clause
#include "report/missing_names.h"

#include "report/idle.h"
#include "report/unnamed.h"

static const struct frame *leaf_of(const struct profile *profile, u32 stack)
{
	return profile_frame(profile, profile_stack(profile, stack)->frame);
}

static u32 skip_kernel(const struct profile *profile, u32 stack)
{
	while (stack != EMPTY_STACK && leaf_of(profile, stack)->kind == FRAME_KERNEL)
		stack = profile_stack(profile, stack)->callers;
	return stack;
}

/* A wait is entered through the C library, so its caller is the first frame in another file. */
static u32 skip_library(const struct profile *profile, u32 stack)
{
	for (u32 at = stack; at != EMPTY_STACK; at = profile_stack(profile, at)->callers)
		if (leaf_of(profile, at)->module != leaf_of(profile, stack)->module)
			return at;
	return stack;
}

static bool is_generated(const struct profile *profile, const struct frame *frame)
{
	return frame->kind == FRAME_NATIVE &&
	       !strcmp(profile_string(profile, frame->name), "[unknown]");
}

/* Returns the frame whose lack of a name hides where the time of @stack went, or NULL. */
static const struct frame *nameless_frame(const struct profile *profile, const struct view *view,
					  u32 stack, bool is_in_script)
{
	bool waits = stack != EMPTY_STACK && leaf_of(profile, stack)->kind == FRAME_STATE;
	const struct frame *frame;

	if (waits)
		stack = profile_stack(profile, stack)->callers;
	if (waits || view->user_only)
		stack = skip_kernel(profile, stack);
	if (stack == EMPTY_STACK)
		return NULL;
	frame = leaf_of(profile, waits ? skip_library(profile, stack) : stack);
	if (is_in_script && (waits || frame->role != ROLE_NONE || is_generated(profile, frame)))
		return NULL;
	/* Nothing can be installed for [vdso]. */
	if (frame_is_unnamed(profile, frame) && frame->module != NO_MODULE &&
	    *profile_string(profile, frame->name) != '[')
		return frame;
	return is_generated(profile, frame) ? frame : NULL;
}

static int compare_files(const void *a, const void *b)
{
	const struct nameless_file *x = a, *y = b;

	return compare(y->weight, x->weight) ?: compare(x->module, y->module);
}

void find_missing_names(struct missing_names *missing, const struct profile *profile,
			const struct view *view)
{
	bool *has_script __free = NULL, *is_idle __free = NULL;
	u64 *weights __free = NULL;

	*missing = (struct missing_names){};
	if (view->kernel_only || view->frames == FRAMES_INTERP)
		return;
	has_script = profile_stacks_with(profile, FRAME_INTERPRETED);
	is_idle = find_idle_sites(profile);
	weights = xcalloc(profile->modules.count, sizeof(*weights));
	for (u32 site = 0; site < profile->sites.count; site++) {
		u64 weight = is_idle[site] ? 0 : profile_weight(profile, site);
		u32 stack = profile_site(profile, site)->stack;
		const struct frame *frame = nameless_frame(
			profile, view, stack, has_script[stack] && view->frames == FRAMES_MIXED);

		missing->total += weight;
		if (frame)
			weights[frame->module] += weight;
	}
	for (u32 module = 0; module < profile->modules.count; module++) {
		if (weights[module])
			vec_push(&missing->files,
				 (struct nameless_file){ module, weights[module] });
		missing->weight += weights[module];
	}
	vec_sort(&missing->files, compare_files);
}
