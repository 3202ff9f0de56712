// SPDX-License-Identifier: BSD-2-Clause
#include "record/stack_merge.h"

#include "base/log.h"
#include "runtime/jit.h"

void stack_merge_init(struct stack_merge *merge, struct symbolizer *symbolizer)
{
	*merge = (struct stack_merge){
		.symbolizer = symbolizer,
		.bridge_frame = symbolizer->unknown_frame,
		.codes = { .profile = symbolizer->profile,
			   .source = symbolizer->source,
			   .lines = symbolizer->lines },
	};
	eval_search_init(&merge->search, &symbolizer->source->options->eval_specs);
}

void stack_merge_deinit(struct stack_merge *merge)
{
	eval_search_deinit(&merge->search);
	code_table_deinit(&merge->codes);
	u64map_deinit(&merge->eval_frames);
	vec_deinit(&merge->natives);
	vec_deinit(&merge->placed);
	vec_deinit(&merge->splice_frames);
	vec_deinit(&merge->groups);
}

void stack_merge_forget_stacks(struct stack_merge *merge)
{
	memset(merge->calls, 0, sizeof(merge->calls));
	u64map_deinit(&merge->eval_frames);
	merge->bridge_name = NULL;
	merge->bridge_frame = merge->symbolizer->unknown_frame;
}

void stack_merge_forget_frames(struct stack_merge *merge)
{
	stack_merge_forget_stacks(merge);
	code_table_forget_frames(&merge->codes);
}

/* Points @view at the runtime @mapped, and at that runtime's items in @sample. */
static void select_runtime(struct runtime_sample *view, const struct mapped_runtime *mapped,
			   const struct sample *sample)
{
	const struct interp_item *item = sample_items(sample), *end = item + sample->nr_items;

	while (item < end && (item->type != ITEM_RUNTIME || item->value != mapped->bias ||
			      item->detail != mapped->runtime->type->kind))
		item++;
	view->mapped = mapped;
	view->items = view->items_end = item < end ? item + 1 : NULL;
	while (view->items && view->items_end < end && view->items_end->type != ITEM_RUNTIME)
		view->items_end++;
}

static bool ends_with(const struct runtime_sample *view, enum interp_item_type type)
{
	return view->items != view->items_end && view->items_end[-1].type == type;
}

static enum frame_origin origin_of(const struct runtime_sample *view, u64 pc)
{
	const struct mapping *mapping = mapping_at(&view->process->mappings, pc);

	if (!mapping || !mapping->file)
		return mapping ? IN_GENERATED_CODE : IN_NO_MAPPING;
	return mapping->file == view->mapped->file ? IN_RUNTIME : IN_OTHER_FILE;
}

/* Describes the native frames as this runtime sees them. */
static void claim_frames(struct stack_merge *merge, const struct runtime_sample *view,
			 const struct walk *walk)
{
	merge->splice_frames.count = 0;
	for (size_t i = 0; i < walk->frames.count; i++) {
		const struct native_frame *walked = &walk->frames.items[i];
		struct merged_frame *native = &merge->natives.items[i];
		struct splice_frame frame = { .pc = walked->pc,
					      .sp = walked->sp,
					      .eval = eval_kind_for(native->range, view->mapped),
					      .origin = origin_of(view, walked->pc),
					      .is_gap = walked->step == STEP_MISSING,
					      .is_bridge = walked->step == STEP_BRIDGED };

		native->is_claimed |= frame.eval != NOT_EVAL || frame.is_bridge;
		if (frame.origin == IN_GENERATED_CODE && !native->role &&
		    view->mapped->runtime->type->hides_generated_code)
			native->role = ROLE_PLUMBING;
		vec_push(&merge->splice_frames, frame);
	}
}

static u32 frame_of_item(struct stack_merge *merge, const struct runtime_sample *view,
			 const struct interp_item *item)
{
	if (item->type == ITEM_GC)
		return merge->symbolizer->gc_frame;
	if (item->type == ITEM_MISSING)
		return merge->symbolizer->missing_frame;
	return code_table_frame(&merge->codes, view, item);
}

/*
 * Splits the runtime's items into groups, and adds their frames to @placed. Until the splice, a
 * frame's @at is the index of its group. Returns false if a function is unknown.
 */
static bool read_groups(struct stack_merge *merge, const struct runtime_sample *view)
{
	bool is_open = false, is_shown = false; /* of the last group, and of the last frame */

	merge->groups.count = 0;
	for (const struct interp_item *item = view->items; item < view->items_end; item++) {
		struct placed_frame placed = { .order = merge->placed.count };

		if (item->type == ITEM_FIBER)
			merge->fiber = *item;
		if (item->type == ITEM_CALLEE && is_open && is_shown)
			vec_last(&merge->placed)->callee = item->value;
		if (item->type == ITEM_ENTRY && !is_open &&
		    view->mapped->runtime->type->has_empty_groups)
			vec_push(&merge->groups, (struct splice_group){ .anchor = item->value });
		if (item->type == ITEM_ENTRY && is_open) {
			*vec_last(&merge->groups) =
				(struct splice_group){ .anchor = item->value & ~1ULL,
						       .return_address = item->detail,
						       .is_local = item->value & 1 };
			is_open = false;
		}
		if (item->type != ITEM_FRAME && item->type != ITEM_GC && item->type != ITEM_MISSING)
			continue;
		if (!is_open)
			vec_push(&merge->groups,
				 (struct splice_group){ .is_outside =
								!ends_with(view, ITEM_TOO_DEEP) });
		is_open = true;

		placed.at = merge->groups.count - 1;
		placed.frame = frame_of_item(merge, view, item);
		if (placed.frame == UNKNOWN_CODE)
			return false;
		is_shown = placed.frame != NO_FRAME;
		if (is_shown)
			vec_push(&merge->placed, placed);
	}
	return true;
}

/*
 * Marks the eval frames whose interpreted frames are known. A frame without a group counts too if
 * it need not have one, or is the innermost, which may be just starting or ending. Any other eval
 * frame is running frames that the walker has not seen.
 */
static void mark_read(struct stack_merge *merge)
{
	bool is_innermost = true;

	vec_for_each(group, &merge->groups)
		if (group->at < merge->natives.count)
			merge->natives.items[group->at].is_read = true;
	for (size_t i = 0; i < merge->natives.count; i++) {
		const struct splice_frame *frame = &merge->splice_frames.items[i];

		if (frame->is_compiled)
			merge->natives.items[i].role = ROLE_EVAL;
		if (frame->eval && (frame->eval == MAYBE_EVAL || is_innermost || frame->is_idle))
			merge->natives.items[i].is_read = true;
		is_innermost &= frame->eval != EVAL;
	}
}

/*
 * The walker stopped at the maximum depth. This cuts off the native frames beyond its last group
 * too, or the stack would have a hole.
 */
static void cut_at_last_group(struct stack_merge *merge, struct walk *walk)
{
	size_t at = merge->groups.count ? vec_last(&merge->groups)->at : SPLICE_NOWHERE;

	if (at < walk->frames.count)
		merge->natives.count = walk->frames.count = at + 1;
	walk->end = WALK_DEPTH;
}

static void place_items(struct stack_merge *merge, const struct runtime_sample *view,
			struct walk *walk)
{
	const struct runtime_type *type = view->mapped->runtime->type;
	size_t first = merge->placed.count, kept = first;
	bool too_deep = ends_with(view, ITEM_TOO_DEEP);
	bool is_valid = !ends_with(view, ITEM_FAILED) && read_groups(merge, view);
	struct splice splice = {
		.sample = view,
		.stack = { merge->splice_frames.items, merge->splice_frames.count,
			   walk->end == WALK_ENTRY && !too_deep },
		.is_coroutine = walk->is_coroutine,
		.groups = merge->groups.items,
		.nr_groups = merge->groups.count,
	};

	if (!is_valid || !splice.stack.count || !type->splice(&splice)) {
		merge->placed.count = first;
		return;
	}
	for (size_t i = first; i < merge->placed.count; i++) {
		struct placed_frame placed = merge->placed.items[i];
		const struct splice_group *group = &merge->groups.items[placed.at];

		placed.at = group->at;
		if (group->at != SPLICE_NOWHERE)
			merge->placed.items[kept++] = placed;
		merge->has_outer_frames |= group->at == walk->frames.count && !group->is_outside;
	}
	merge->placed.count = kept;
	if (type->place_callees)
		type->place_callees(&splice, merge->placed.items + first, kept - first);
	mark_read(merge);
	if (too_deep)
		cut_at_last_group(merge, walk);
}

/* An interpreter that has cleared its list of eval functions asks for native stacks. */
static bool has_ranges(const struct runtime_sample *view)
{
	vec_for_each(range, &view->registry->ranges)
		if (eval_kind_for(range, view->mapped) != NOT_EVAL)
			return true;
	return false;
}

static void place_runtime(struct stack_merge *merge, const struct runtime_sample *view,
			  struct walk *walk)
{
	struct runtime *runtime = view->mapped->runtime;

	if (runtime->problem && !runtime->warned)
		log_warning("%s: %s; its stacks are native", view->mapped->file->path,
			    runtime->problem);
	runtime->warned = true;
	if (runtime->problem || walk->end == WALK_NO_STACK)
		return;
	claim_frames(merge, view, walk);
	/*
	 * The walker must run even if the stack has no eval frame, because only the walker can send
	 * a runtime's list of eval functions.
	 */
	if (!view->items)
		source_notify(merge->symbolizer->source, note_runtimes, view->process, 0);
	else if (!runtime->type->read_eval_list || has_ranges(view))
		place_items(merge, view, walk);
}

static int leaf_first(const void *a, const void *b)
{
	const struct placed_frame *x = a, *y = b;

	return compare(x->at, y->at) ?: compare(x->order, y->order);
}

/* Even a stack without interpreted frames has the bridges of a runtime. */
static void name_bridges(struct stack_merge *merge, const struct registry *registry)
{
	struct profile *profile = merge->symbolizer->profile;
	struct frame frame = { .kind = FRAME_JIT, .role = ROLE_EVAL };

	vec_for_each(mapped, &registry->runtimes) {
		const char *name = mapped->runtime->type->bridge_name;

		if (!name || name == merge->bridge_name)
			continue;
		frame.name = profile_add_string(profile, name);
		merge->bridge_frame = profile_add_frame(profile, frame);
		merge->bridge_name = name;
	}
}

/* Returns false if the sample caught a runtime while it was switching coroutines. */
static bool cut_at_coroutine(struct runtime_sample *view, const struct sample *sample,
			     struct walk *walk)
{
	vec_for_each(mapped, &view->registry->runtimes) {
		select_runtime(view, mapped, sample);
		if (mapped->runtime->type->cut_walk && !mapped->runtime->type->cut_walk(view, walk))
			return false;
	}
	return true;
}

void stack_merge_place(struct stack_merge *merge, struct process *process,
		       const struct sample *sample, struct walk *walk)
{
	struct source *source = merge->symbolizer->source;
	bool interpreters = source->options->interpreters;
	const struct registry *registry =
		process ? registry_of(process, interpreters ? &merge->search : NULL) : NULL;
	struct runtime_sample view = { .process = process, .registry = registry };
	bool has_frames = registry && cut_at_coroutine(&view, sample, walk) && interpreters;

	merge->natives.count = merge->placed.count = 0;
	merge->has_eval = merge->has_unread = merge->has_gap = merge->has_outer_frames = false;
	vec_for_each(frame, &walk->frames)
		merge->has_gap |= frame->step == STEP_MISSING;
	merge->fiber = (struct interp_item){};
	if (registry)
		name_bridges(merge, registry);
	if (!has_frames)
		return;
	if (sample->nr_items && !registry->runtimes.count)
		source_notify(source, note_runtimes, process, sample->header.time);
	if (!registry->ranges.count && !registry->runtimes.count)
		return;

	vec_for_each(frame, &walk->frames)
		vec_push(&merge->natives,
			 (struct merged_frame){ .range = eval_range_at(registry, frame->pc) });
	vec_for_each(mapped, &registry->runtimes) {
		select_runtime(&view, mapped, sample);
		place_runtime(merge, &view, walk);
	}
	if (registry->runtimes.count > 1)
		vec_sort(&merge->placed, leaf_first);

	vec_for_each(native, &merge->natives) {
		merge->has_eval |= native->range || native->is_claimed;
		merge->has_unread |= native->is_claimed && !native->is_read;
	}
	vec_for_each(placed, &merge->placed)
		merge->has_gap |= placed->frame == merge->symbolizer->missing_frame;
}

/* Most calls of a sample are those of the sample before it, and need no lookup in the profile. */
static inline u32 push(struct stack_merge *merge, u32 stack, u32 frame)
{
	struct known_call *call = &merge->calls[merge->depth++ % ARRAY_SIZE(merge->calls)];

	if (call->callers != stack || call->frame != frame || call->stack == EMPTY_STACK)
		*call = (struct known_call){ stack, frame,
					     symbolizer_add_call(merge->symbolizer, stack, frame) };
	return call->stack;
}

static u32 push_as(struct stack_merge *merge, u32 stack, u32 id, enum frame_role role)
{
	return push(merge, stack, frame_with_role(merge->symbolizer->profile, id, role));
}

static u32 eval_frame(struct stack_merge *merge, u32 native, const struct eval_range *range)
{
	struct u64map_slot *slot = u64map_insert(&merge->eval_frames, native);
	struct profile *profile = merge->symbolizer->profile;

	if (!slot->value) {
		char *name __free = eval_range_name(range);
		struct frame frame = { .kind = FRAME_EVAL,
				       .name = profile_add_string(profile, name) };

		slot->value = profile_add_frame(profile, frame) + 1ULL;
	}
	return slot->value - 1;
}

/*
 * Pushes the interpreted frames that go in native frame @at or further out. @left counts the frames
 * that have not been pushed yet.
 */
static u32 push_placed(struct stack_merge *merge, u32 stack, size_t at, size_t *left)
{
	while (*left && merge->placed.items[*left - 1].at >= at)
		stack = push(merge, stack, merge->placed.items[--*left].frame);
	return stack;
}

static u32 push_native_gap(struct stack_merge *merge, u32 stack)
{
	bool are_all_read = merge->placed.count && !merge->has_unread;

	return push_as(merge, stack, merge->symbolizer->missing_frame,
		       are_all_read ? ROLE_NATIVE_GAP : ROLE_NONE);
}

/* A bridge is shown like an eval frame, and is named for the stub by which C has entered it. */
static u32 push_bridge(struct stack_merge *merge, u32 stack, const struct merged_frame *native)
{
	struct profile *profile = merge->symbolizer->profile;
	struct frame frame = { .kind = FRAME_EVAL };

	stack = push(merge, stack, merge->bridge_frame);
	if (!native || native->is_read)
		return stack;
	frame.name = profile_frame(profile, merge->bridge_frame)->name;
	return push(merge, stack, profile_add_frame(profile, frame));
}

/*
 * A bridge may end in code that its runtime has generated ahead of time, and that has a name. That
 * is hidden if the bridge's @last interpreted frame stands for it.
 */
static u32 push_builtin(struct stack_merge *merge, u32 stack, struct process *process, u64 pc,
			const struct placed_frame *last)
{
	const struct mapping *mapping = process ? mapping_at(&process->mappings, pc) : NULL;
	struct frame_run run = {};

	if (mapping && range_holds(generated_part(mapping), pc, 1))
		run = name_native(merge->symbolizer, process, pc);
	for (u32 i = 0; i < run.count; i++)
		stack = last && last->callee ? push_as(merge, stack, run.frames[i], ROLE_EVAL) :
					       push(merge, stack, run.frames[i]);
	return stack;
}

u32 stack_merge_push(struct stack_merge *merge, u32 stack, struct process *process,
		     const struct walk *walk)
{
	size_t left = merge->placed.count, left_at_gc = SIZE_MAX;

	merge->depth = 0;
	stack = push_placed(merge, stack, walk->frames.count, &left);
	/*
	 * Native frames are missing between those outer frames and the rest, unless the outermost
	 * native frame is an eval frame, which may be running the innermost of the outer frames.
	 */
	if (merge->has_outer_frames && !vec_last(&merge->natives)->range)
		stack = push_native_gap(merge, stack);
	for (size_t i = walk->frames.count; i--;) {
		const struct merged_frame *native =
			merge->natives.count ? &merge->natives.items[i] : NULL;
		struct frame_run run;

		if (walk->frames.items[i].step == STEP_MISSING) {
			size_t before = left;

			/* The gap lies on both sides of the frames that ran in it. */
			stack = push_placed(merge, push_native_gap(merge, stack), i, &left);
			if (left != before)
				stack = push_native_gap(merge, stack);
			continue;
		}
		if (walk->frames.items[i].step == STEP_BRIDGED) {
			size_t before = left;

			stack = push_placed(merge, push_bridge(merge, stack, native), i, &left);
			stack = push_builtin(merge, stack, process, walk->frames.items[i].pc,
					     left < before ? &merge->placed.items[left] : NULL);
			continue;
		}
		run = name_native(merge->symbolizer, process, walk->frames.items[i].pc);
		if (!native || !native->range) {
			/* One of a collector's functions may call another. */
			if (run.is_collector && left_at_gc != left) {
				stack = push(merge, stack, merge->symbolizer->gc_frame);
				left_at_gc = left;
			}
			for (u32 j = 0; j < run.count; j++)
				stack = native && native->role ?
						push_as(merge, stack, run.frames[j], native->role) :
						push(merge, stack, run.frames[j]);
			stack = push_placed(merge, stack, i, &left);
			continue;
		}
		stack = push_as(merge, stack, run.frames[0], ROLE_EVAL);
		if (!native->is_read)
			stack = push(merge, stack, eval_frame(merge, run.frames[0], native->range));
		stack = push_placed(merge, stack, i, &left);
		for (u32 j = 1; j < run.count; j++)
			stack = push_as(merge, stack, run.frames[j],
					native->range->source == EVAL_DETECTED ? ROLE_PLUMBING :
										 ROLE_NONE);
	}
	return stack;
}
