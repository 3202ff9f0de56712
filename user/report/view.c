// SPDX-License-Identifier: BSD-2-Clause
#include "report/view.h"

#include "base/text.h"

static bool shows(const struct view *view, const struct frame *frame)
{
	return frame->kind == FRAME_KERNEL ? !view->user_only : !view->kernel_only;
}

static void reverse(frame_list *frames)
{
	for (size_t i = 0; i < frames->count / 2; i++) {
		u32 *mirror = vec_last(frames) - i, frame = frames->items[i];

		frames->items[i] = *mirror;
		*mirror = frame;
	}
}

void view_stack(const struct view *view, const struct profile *profile, u32 stack,
		frame_list *frames)
{
	frames->count = 0;
	while (stack != EMPTY_STACK) {
		const struct stack *call = profile_stack(profile, stack);

		if (shows(view, profile_frame(profile, call->frame)))
			vec_push(frames, call->frame);
		stack = call->callers;
	}
	reverse(frames);
}

static char *printable(char *label)
{
	make_printable(label);
	return label;
}

char *view_process_label(const struct view *view, const struct profile *profile, u32 thread)
{
	const char *name = profile_string(profile, profile_thread(profile, thread)->process_name);

	return printable(xstrdup(*name ? name : "[unnamed]"));
}

char *view_thread_label(const struct profile *profile, u32 thread)
{
	const struct thread *entry = profile_thread(profile, thread);

	return printable(xasprintf("%s/%u", profile_string(profile, entry->name), entry->tid));
}

char *view_frame_label(const struct view *view, const struct profile *profile, u32 frame)
{
	const struct frame *entry = profile_frame(profile, frame);

	return printable(xasprintf("%s%s", profile_string(profile, entry->name),
				   entry->kind == FRAME_KERNEL ? "_[k]" : ""));
}
