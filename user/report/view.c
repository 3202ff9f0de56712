// SPDX-License-Identifier: BSD-2-Clause
#include "report/view.h"

#include "report/unnamed.h"

static bool shows(const struct view *view, const struct frame *frame)
{
	if (frame->kind == FRAME_STATE)
		return true;
	if (frame->kind == FRAME_KERNEL ? view->user_only : view->kernel_only)
		return false;
	if (frame->kind == FRAME_INTERPRETED && frame->role == ROLE_PLUMBING)
		return view->frames == FRAMES_ALL;
	if (view->frames == FRAMES_NATIVE)
		return !frame_is_interpreted(frame);
	if (view->frames == FRAMES_INTERP)
		return frame_is_interpreted(frame) || frame->kind == FRAME_TRUNCATED ||
		       (frame->kind == FRAME_MISSING && frame->role != ROLE_NATIVE_GAP);
	return frame->role != ROLE_EVAL;
}

/* Drops the plumbing among the frames from @first on. */
static void drop_plumbing(const struct profile *profile, frame_list *frames, size_t first)
{
	size_t kept = first;

	for (size_t i = first; i < frames->count; i++)
		if (profile_frame(profile, frames->items[i])->role != ROLE_PLUMBING)
			frames->items[kept++] = frames->items[i];
	frames->count = kept;
}

/*
 * Whether the [missing] leaf of @stack lies between interpreted frames, and so hides no native one.
 */
static bool is_interpreted_gap(const struct profile *profile, const struct stack *stack,
			       const struct frame *callee)
{
	const struct frame *caller;

	if (!callee || !frame_is_interpreted(callee) || stack->callers == EMPTY_STACK ||
	    profile_frame(profile, stack->frame)->role == ROLE_NATIVE_GAP)
		return false;
	caller = profile_frame(profile, profile_stack(profile, stack->callers)->frame);
	return frame_is_interpreted(caller) || caller->role == ROLE_EVAL;
}

/*
 * Merges [missing] into a [missing] or [truncated] before it, once the frames between are hidden.
 */
static void join_gaps(const struct profile *profile, frame_list *frames)
{
	enum frame_kind last = FRAME_NATIVE;
	size_t kept = 0;

	vec_for_each(id, frames) {
		enum frame_kind kind = profile_frame(profile, *id)->kind;

		if (kind != FRAME_MISSING || (last != FRAME_MISSING && last != FRAME_TRUNCATED))
			frames->items[kept++] = *id;
		last = kind;
	}
	frames->count = kept;
}

/*
 * Folded text has no roles. There, the runtime is taken to be the last file with an unnamed frame
 * before the first interpreted frame.
 */
static u32 guess_runtime(const struct profile *profile, const frame_list *frames)
{
	u32 module = NO_MODULE;

	if (*metadata_kind(&profile->metadata))
		return NO_MODULE;
	vec_for_each(id, frames) {
		if (frame_is_interpreted(profile_frame(profile, *id)))
			break;
		module = profile_frame(profile, *id)->module ?: module;
	}
	return module;
}

/* An inlined frame can follow an interpreted one only if the frame that it is part of is hidden. */
static bool tidy_hides(const struct profile *profile, const struct frame *caller,
		       const struct frame *frame, u32 runtime)
{
	if (frame_is_interpreted(caller))
		return frame->role == ROLE_PLUMBING || frame->kind == FRAME_INLINED ||
		       (frame->kind == FRAME_NATIVE && runtime && frame->module == runtime);
	return caller->module == frame->module && caller->kind == frame->kind &&
	       frame_is_unnamed(profile, frame) && frame_is_unnamed(profile, caller);
}

static void tidy(const struct profile *profile, frame_list *frames)
{
	u32 runtime = guess_runtime(profile, frames);
	const struct frame *caller = NULL;
	size_t kept = 0;

	vec_for_each(id, frames) {
		if (caller && tidy_hides(profile, caller, profile_frame(profile, *id), runtime))
			continue;
		caller = profile_frame(profile, *id);
		frames->items[kept++] = *id;
	}
	frames->count = kept;
}

static void reverse(frame_list *frames)
{
	for (size_t i = 0; i < frames->count / 2; i++)
		swap(frames->items[i], frames->items[frames->count - 1 - i]);
}

void view_stack(const struct view *view, const struct profile *profile, u32 stack,
		frame_list *frames)
{
	const struct frame *frame = NULL;
	size_t after_interpreted = 0, nr_gaps = 0;

	frames->count = 0;
	for (; stack != EMPTY_STACK; stack = profile_stack(profile, stack)->callers) {
		const struct frame *callee = frame;
		u32 id = profile_stack(profile, stack)->frame;

		frame = profile_frame(profile, id);
		if (!shows(view, frame) ||
		    (frame->kind == FRAME_MISSING && view->frames == FRAMES_NATIVE &&
		     is_interpreted_gap(profile, profile_stack(profile, stack), callee)))
			continue;
		nr_gaps += frame->kind == FRAME_MISSING;
		if (view->frames == FRAMES_MIXED && frame_is_interpreted(frame) &&
		    after_interpreted)
			drop_plumbing(profile, frames, after_interpreted);
		vec_push(frames, id);
		if (frame_is_interpreted(frame))
			after_interpreted = frames->count;
	}
	reverse(frames);
	if (view->is_tidy)
		tidy(profile, frames);
	if (nr_gaps)
		join_gaps(profile, frames);
}

char *view_process_label(const struct view *view, const struct profile *profile, u32 thread)
{
	const struct thread *entry = profile_thread(profile, thread);
	const char *name =
		entry->process_name ? profile_string(profile, entry->process_name) : "[unnamed]";

	if (view->as_written && entry->spelling == SPELLING_PERF)
		return printable(xasprintf("%s-%u/%u", name, entry->pid, entry->tid));
	if (view->as_written && entry->spelling == SPELLING_PERF_NO_PID)
		return printable(xasprintf("%s-?/%u", name, entry->tid));
	if (view->group_by == GROUP_BY_PID && (entry->pid || profile->metadata.start))
		return printable(xasprintf("%s/%u", name, entry->pid));
	if (view->group_by == GROUP_BY_CMDLINE && entry->command_line)
		name = profile_string(profile, entry->command_line);
	if (view->group_by == GROUP_BY_CGROUP)
		name = entry->cgroup ? profile_string(profile, entry->cgroup) : "[unknown]";
	return printable(xstrdup(name));
}

char *view_thread_label(const struct profile *profile, u32 thread)
{
	const struct thread *entry = profile_thread(profile, thread);

	if (!thread_has_tid(entry)) /* the thread is from folded text */
		return xstrdup("[unknown]");
	return printable(xasprintf("%s/%u", profile_string(profile, entry->name), entry->tid));
}

char *view_frame_label(const struct view *view, const struct profile *profile, u32 frame)
{
	static const char *const suffixes[NR_FRAME_KINDS] = {
		[FRAME_INLINED] = "_[i]",
		[FRAME_JIT] = "_[j]",
		[FRAME_EVAL] = " [eval]",
		[FRAME_KERNEL] = "_[k]",
	};
	const struct frame *entry = profile_frame(profile, frame);
	const char *name = profile_string(profile, entry->name),
		   *suffix = suffixes[entry->kind] ?: "";
	const char *file = spelling_of_file(&view->spelling, profile, entry);

	if (view->is_tidy && entry->kind == FRAME_NATIVE && frame_is_unnamed(profile, entry))
		return library_label(profile, entry);
	if (view->lines && entry->short_file && entry->line)
		return printable(xasprintf("%s (%s:%u)%s", name, file, entry->line, suffix));
	if (entry->kind == FRAME_INTERPRETED && entry->short_file)
		return printable(xasprintf("%s (%s)", name, file));
	return printable(xasprintf("%s%s", name, suffix));
}
