// SPDX-License-Identifier: BSD-2-Clause
#include "record/stack_merge.h"

#include "base/log.h"
#include "runtime/cpython/greenlet.h"

/* One runtime's items in a sample, without the first. */
struct items {
	const struct interp_item *start;
	const struct interp_item *end;
};

void stack_merge_init(struct stack_merge *stack_merge, const struct record_options *options,
		      struct symbolizer *symbolizer, struct runtime_map *runtime_map)
{
	*stack_merge = (struct stack_merge){
		.options = options,
		.symbolizer = symbolizer,
		.runtime_map = runtime_map,
		.codes = { .profile = symbolizer->profile,
			   .program = symbolizer->program,
			   .lines = options->lines },
	};
	eval_search_init(&stack_merge->search, &options->eval_specs);
}

void stack_merge_deinit(struct stack_merge *stack_merge)
{
	eval_search_deinit(&stack_merge->search);
	code_table_deinit(&stack_merge->codes);
	u64map_deinit(&stack_merge->eval_frames);
	vec_deinit(&stack_merge->natives);
	vec_deinit(&stack_merge->placed);
	vec_deinit(&stack_merge->splice_frames);
	vec_deinit(&stack_merge->groups);
}

void stack_merge_forget_frames(struct stack_merge *stack_merge)
{
	u64map_deinit(&stack_merge->eval_frames);
	code_table_forget_frames(&stack_merge->codes);
}

static bool find_items(const struct sample *sample, const struct mapped_runtime *runtime,
		       struct items *items)
{
	const struct interp_item *item = sample_items(sample), *end = item + sample->nr_items;

	while (item < end && (item->type != ITEM_RUNTIME || item->value != runtime->bias ||
			      item->detail != runtime->file->runtime->type->kind))
		item++;
	if (item == end)
		return false;
	items->start = items->end = item + 1;
	while (items->end < end && items->end->type != ITEM_RUNTIME)
		items->end++;
	return true;
}

static bool ends_with(struct items items, enum interp_item_type type)
{
	return items.start < items.end && items.end[-1].type == type;
}

/* Describes the native frames as this runtime sees them. */
static void claim_frames(struct stack_merge *stack_merge, const struct mapped_runtime *runtime,
			 const struct walk *walk)
{
	stack_merge->splice_frames.count = 0;
	for (size_t i = 0; i < walk->frames.count; i++) {
		struct mixed_frame *native = &stack_merge->natives.items[i];
		struct splice_frame frame = { .pc = walk->frames.items[i].pc,
					      .sp = walk->frames.items[i].sp,
					      .eval = eval_kind_for(native->range, runtime),
					      .is_gap =
						      walk->frames.items[i].step == STEP_MISSING };

		native->is_claimed |= frame.eval != NOT_EVAL;
		vec_push(&stack_merge->splice_frames, frame);
	}
}

/* Tells the runtime's own frames from the code that it has generated, and from other files'. */
static void sort_frames(struct stack_merge *stack_merge, const struct mapped_runtime *runtime,
			const struct process *process)
{
	for (size_t i = 0; i < stack_merge->splice_frames.count; i++) {
		struct splice_frame *frame = &stack_merge->splice_frames.items[i];
		const struct mapping *mapping = mapping_at(&process->mappings, frame->pc);

		if (mapping && mapping->file)
			frame->is_foreign = mapping->file != runtime->file;
		else if (mapping)
			stack_merge->natives.items[i].role = ROLE_PLUMBING;
	}
}

/* Code without a file that the runtime itself calls is its compiler's, and runs in eval's place. */
static void mark_compiled(struct stack_merge *stack_merge, const struct mapped_file *file,
			  const struct process *process, const struct walk *walk)
{
	bool caller_is_own = false;

	for (size_t i = walk->frames.count; i--;) {
		const struct mapping *mapping =
			mapping_at(&process->mappings, walk->frames.items[i].pc);

		if (mapping && !mapping->file && caller_is_own)
			stack_merge->natives.items[i].role = ROLE_EVAL;
		else
			caller_is_own = mapping && mapping->file == file;
	}
}

static u32 frame_of_item(struct stack_merge *stack_merge, const struct mapped_file *file,
			 const struct process *process, const struct interp_item *item)
{
	if (item->type == ITEM_GC)
		return stack_merge->symbolizer->gc_frame;
	if (item->type == ITEM_MISSING)
		return stack_merge->symbolizer->missing_frame;
	return code_table_frame(&stack_merge->codes, file, process, item);
}

/* Adds the frames to @placed, each for now at the index of its group. */
static bool read_groups(struct stack_merge *stack_merge, const struct mapped_file *file,
			const struct process *process, struct items items)
{
	bool is_open = false, is_shown = false; /* the last group, and the last frame */

	stack_merge->groups.count = 0;
	for (const struct interp_item *item = items.start; item < items.end; item++) {
		struct placed_frame placed = { .order = stack_merge->placed.count };

		if (item->type == ITEM_FIBER)
			stack_merge->fiber = *item;
		if (item->type == ITEM_CALLEE && is_open && is_shown)
			vec_last(&stack_merge->placed)->callee = item->value;
		if (item->type == ITEM_ENTRY && !is_open &&
		    file->runtime->anchoring == ANCHOR_COMPILED)
			vec_push(&stack_merge->groups,
				 (struct splice_group){ .anchor = item->value });
		if (item->type == ITEM_ENTRY && is_open) {
			*vec_last(&stack_merge->groups) =
				(struct splice_group){ .anchor = item->value & ~1ULL,
						       .return_address = item->detail,
						       .is_local = item->value & 1 };
			is_open = false;
		}
		if (item->type != ITEM_FRAME && item->type != ITEM_GC && item->type != ITEM_MISSING)
			continue;
		if (!is_open)
			vec_push(&stack_merge->groups,
				 (struct splice_group){ .is_outside =
								!ends_with(items, ITEM_TOO_DEEP) });
		is_open = true;

		placed.at = stack_merge->groups.count - 1;
		placed.frame = frame_of_item(stack_merge, file, process, item);
		if (placed.frame == UNKNOWN_CODE)
			return false;
		is_shown = placed.frame != NO_FRAME;
		if (is_shown)
			vec_push(&stack_merge->placed, placed);
	}
	return true;
}

/*
 * An eval frame with no group has nothing to show if it need not have one, or is the innermost and
 * so may be starting or ending. Any other is running frames that we have not seen.
 */
static void mark_read(struct stack_merge *stack_merge, enum anchoring anchoring)
{
	bool is_innermost = true;

	vec_for_each(group, &stack_merge->groups) {
		if (group->at >= stack_merge->natives.count)
			continue;
		stack_merge->natives.items[group->at].is_read = true;
		if (anchoring == ANCHOR_COMPILED && group->anchor)
			stack_merge->natives.items[group->at].role = ROLE_EVAL;
	}
	for (size_t i = 0; i < stack_merge->natives.count; i++) {
		enum eval_kind eval = stack_merge->splice_frames.items[i].eval;

		if (eval && (eval == MAYBE_EVAL || is_innermost || anchoring == ANCHOR_NEAR))
			stack_merge->natives.items[i].is_read = true;
		is_innermost &= eval != EVAL;
	}
}

/* The callers of the frames that are missing are cut off too, or the stack would have a hole. */
static void cut_at_last_group(struct stack_merge *stack_merge, struct walk *walk)
{
	size_t at = stack_merge->groups.count ? vec_last(&stack_merge->groups)->at : SPLICE_NOWHERE;

	if (at < walk->frames.count)
		stack_merge->natives.count = walk->frames.count = at + 1;
	walk->end = WALK_DEPTH;
}

/* CPython knows nothing of a C library's coroutines, so its frames go on past the root of one. */
static bool holds_all_frames(const struct walk *walk, enum anchoring anchoring)
{
	return walk->end == WALK_ENTRY &&
	       !(walk->is_coroutine && (anchoring == ANCHOR_NONE || anchoring == ANCHOR_EXACT));
}

static bool place_groups(struct stack_merge *stack_merge, const struct runtime *runtime,
			 const struct process *process, bool complete)
{
	struct native_stack stack = { stack_merge->splice_frames.items,
				      stack_merge->splice_frames.count, complete };

	if (runtime->type->find_abandoned)
		runtime->type->find_abandoned(process, &stack, stack_merge->groups.items,
					      stack_merge->groups.count);
	return splice_groups(stack.frames, stack.count, complete, runtime->anchoring,
			     stack_merge->groups.items, stack_merge->groups.count);
}

static void place_items(struct stack_merge *stack_merge, const struct mapped_file *file,
			const struct process *process, struct items items, struct walk *walk)
{
	const struct runtime *runtime = file->runtime;
	size_t first = stack_merge->placed.count, kept = first;
	bool too_deep = ends_with(items, ITEM_TOO_DEEP);

	if (ends_with(items, ITEM_FAILED) || !read_groups(stack_merge, file, process, items) ||
	    !place_groups(stack_merge, runtime, process,
			  holds_all_frames(walk, runtime->anchoring) && !too_deep)) {
		stack_merge->placed.count = first;
		return;
	}
	for (size_t i = first; i < stack_merge->placed.count; i++) {
		struct placed_frame placed = stack_merge->placed.items[i];
		const struct splice_group *group = &stack_merge->groups.items[placed.at];

		placed.at = group->at;
		if (group->at != SPLICE_NOWHERE)
			stack_merge->placed.items[kept++] = placed;
		stack_merge->has_outer_frames |=
			group->at == walk->frames.count && !group->is_outside;
	}
	stack_merge->placed.count = kept;
	if (runtime->type->place_callees)
		runtime->type->place_callees(file, process, stack_merge->splice_frames.items,
					     stack_merge->splice_frames.count,
					     stack_merge->placed.items + first, kept - first);
	if (runtime->jit_frames && runtime->anchoring != ANCHOR_COMPILED)
		mark_compiled(stack_merge, file, process, walk);
	/* An interpreter that lists no frames at all is one whose frames cannot be read. */
	if (stack_merge->groups.count || runtime->anchoring != ANCHOR_NEAR)
		mark_read(stack_merge, runtime->anchoring);
	if (too_deep)
		cut_at_last_group(stack_merge, walk);
}

/* An interpreter that has cleared its eval ranges asks for native stacks. */
static bool has_ranges(const struct registry *registry, const struct mapped_runtime *runtime)
{
	vec_for_each(range, &registry->ranges)
		if (eval_kind_for(range, runtime) != NOT_EVAL)
			return true;
	return false;
}

static void place_runtime(struct stack_merge *stack_merge, const struct mapped_runtime *mapped,
			  const struct process *process, const struct sample *sample,
			  struct walk *walk)
{
	struct runtime *runtime = mapped->file->runtime;
	struct items items;

	if (runtime->problem && !runtime->warned)
		log_warning("%s: %s; its stacks are native", mapped->file->path, runtime->problem);
	runtime->warned = true;
	if (runtime->problem || walk->end == WALK_NO_STACK)
		return;
	claim_frames(stack_merge, mapped, walk);
	if (runtime->anchoring == ANCHOR_COMPILED)
		sort_frames(stack_merge, mapped, process);
	/* Even with no eval frame: only its walker can tell of a runtime's list of them. */
	if (!find_items(sample, mapped, &items))
		runtime_map_add_all(stack_merge->runtime_map, process);
	else if (runtime->anchoring != ANCHOR_NEAR || has_ranges(process->registry, mapped))
		place_items(stack_merge, mapped->file, process, items, walk);
}

static int leaf_first(const void *a, const void *b)
{
	const struct placed_frame *x = a, *y = b;

	return compare(x->at, y->at) ?: compare(x->order, y->order);
}

void stack_merge_place(struct stack_merge *stack_merge, struct process *process,
		       const struct sample *sample, struct walk *walk)
{
	const struct registry *registry = process && stack_merge->options->interpreters ?
						  registry_of(process, &stack_merge->search) :
						  NULL;
	bool is_switching =
		process && !greenlet_cut_walk(walk, stack_merge->symbolizer, process, sample);

	stack_merge->natives.count = stack_merge->placed.count = 0;
	stack_merge->has_eval = stack_merge->has_unread = stack_merge->has_gap =
		stack_merge->has_outer_frames = false;
	vec_for_each(frame, &walk->frames)
		stack_merge->has_gap |= frame->step == STEP_MISSING;
	stack_merge->fiber = (struct interp_item){};
	if (!registry || is_switching)
		return;
	if (sample->nr_items && !registry->runtimes.count)
		runtime_map_drop(stack_merge->runtime_map, process->pid, sample->header.time);
	if (!registry->ranges.count && !registry->runtimes.count)
		return;

	vec_for_each(frame, &walk->frames)
		vec_push(&stack_merge->natives,
			 (struct mixed_frame){ .range = eval_range_at(registry, frame->pc) });
	vec_for_each(runtime, &registry->runtimes)
		place_runtime(stack_merge, runtime, process, sample, walk);
	if (registry->runtimes.count > 1)
		vec_sort(&stack_merge->placed, leaf_first);

	vec_for_each(native, &stack_merge->natives) {
		stack_merge->has_eval |= native->range != NULL;
		stack_merge->has_unread |= native->is_claimed && !native->is_read;
	}
	vec_for_each(placed, &stack_merge->placed)
		stack_merge->has_gap |= placed->frame == stack_merge->symbolizer->missing_frame;
}

static u32 push_as(struct profile *profile, u32 stack, u32 id, enum frame_role role)
{
	struct frame frame = *profile_frame(profile, id);

	frame.role = role;
	return profile_add_call(profile, stack, profile_add_frame(profile, frame));
}

static u32 eval_frame(struct stack_merge *stack_merge, u32 native, const struct eval_range *range)
{
	struct u64map_slot *slot = u64map_insert(&stack_merge->eval_frames, native);
	struct profile *profile = stack_merge->symbolizer->profile;

	if (!slot->value) {
		char *name __free = eval_range_name(range);
		struct frame frame = { .kind = FRAME_EVAL,
				       .name = profile_add_string(profile, name) };

		slot->value = profile_add_frame(profile, frame) + 1ULL;
	}
	return slot->value - 1;
}

/* Pushes the interpreted frames that go in native frame @at or beyond. @left of them remain. */
static u32 push_placed(struct stack_merge *stack_merge, u32 stack, size_t at, size_t *left)
{
	while (*left && stack_merge->placed.items[*left - 1].at >= at)
		stack = profile_add_call(stack_merge->symbolizer->profile, stack,
					 stack_merge->placed.items[--*left].frame);
	return stack;
}

static u32 push_native_gap(const struct stack_merge *stack_merge, u32 stack)
{
	bool are_all_read = stack_merge->placed.count && !stack_merge->has_unread;

	return push_as(stack_merge->symbolizer->profile, stack,
		       stack_merge->symbolizer->missing_frame,
		       are_all_read ? ROLE_NATIVE_GAP : ROLE_NONE);
}

u32 stack_merge_push(struct stack_merge *stack_merge, u32 stack, struct process *process,
		     const struct walk *walk)
{
	struct profile *profile = stack_merge->symbolizer->profile;
	size_t left = stack_merge->placed.count;

	stack = push_placed(stack_merge, stack, walk->frames.count, &left);
	/* The innermost of those may be what an outermost eval frame runs. It calls no other. */
	if (stack_merge->has_outer_frames && !vec_last(&stack_merge->natives)->range)
		stack = push_native_gap(stack_merge, stack);
	for (size_t i = walk->frames.count; i--;) {
		const struct mixed_frame *native =
			stack_merge->natives.count ? &stack_merge->natives.items[i] : NULL;
		struct frame_run run;

		if (walk->frames.items[i].step == STEP_MISSING) {
			size_t before = left;

			/* The gap lies on both sides of the frames that ran in it. */
			stack = push_placed(stack_merge, push_native_gap(stack_merge, stack), i,
					    &left);
			if (left != before)
				stack = push_native_gap(stack_merge, stack);
			continue;
		}
		run = name_native(stack_merge->symbolizer, process, walk->frames.items[i].pc);
		if (!native || !native->range) {
			for (u32 j = 0; j < run.count; j++)
				stack = native && native->role ?
						push_as(profile, stack, run.frames[j],
							native->role) :
						profile_add_call(profile, stack, run.frames[j]);
			stack = push_placed(stack_merge, stack, i, &left);
			continue;
		}
		stack = push_as(profile, stack, run.frames[0], ROLE_EVAL);
		if (!native->is_read)
			stack = profile_add_call(
				profile, stack,
				eval_frame(stack_merge, run.frames[0], native->range));
		stack = push_placed(stack_merge, stack, i, &left);
		for (u32 j = 1; j < run.count; j++)
			stack = push_as(profile, stack, run.frames[j],
					native->range->source == EVAL_DETECTED ? ROLE_PLUMBING :
										 ROLE_NONE);
	}
	return stack;
}
