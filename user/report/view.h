/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * A view says which value and which frames of a profile are shown, and what the frames are called.
 * Every format but the recording follows it.
 */
#pragma once

#include "base/utf8.h"
#include "report/spelling.h"

enum grouping {
	GROUP_BY_NAME,
	GROUP_BY_PID,
	GROUP_BY_CMDLINE,
	GROUP_BY_CGROUP,
};

enum frame_choice {
	FRAMES_MIXED,
	FRAMES_ALL,
	FRAMES_INTERP,
	FRAMES_NATIVE,
};

struct view {
	enum frame_choice frames;
	enum grouping group_by;
	bool lines;
	bool user_only;
	bool kernel_only;
	bool threads;
	bool as_written; /* a process from folded text keeps the spelling that it had there */
	bool is_tidy;	 /* see tidy_view() */
	bool invert;	 /* trees start from the leaves */
	bool normalize;	 /* a diff compares shares, and not absolute weights */
	u32 value;	 /* the index of the value to show; filter_apply() makes it the weight */
	u64 limit;	 /* of a table's rows; 0 for the format's default */
	struct spelling spelling; /* of paths; the code that adds files to it also frees it */
	/* If not NULL, replaces open_source(), for when we have more rights than our user. */
	int (*open_source)(const char *path);
};

/*
 * @view as the tables and the page show it. With FRAMES_MIXED, it hides the plumbing that an
 * interpreted function calls, and shows a run of unnamed frames as one, named after their library.
 */
static inline struct view tidy_view(const struct view *view)
{
	struct view tidy = *view;

	tidy.is_tidy = view->frames == FRAMES_MIXED;
	return tidy;
}

/* Whether @frame stands for the work of a script, and not for native code. */
static inline bool frame_is_interpreted(const struct frame *frame)
{
	return frame->kind == FRAME_INTERPRETED || frame->kind == FRAME_EVAL ||
	       frame->kind == FRAME_GC;
}

typedef VEC(u32) frame_list;

/* Replaces @frames by those of @stack that the view shows, root first. */
void view_stack(const struct view *view, const struct profile *profile, u32 stack,
		frame_list *frames);

/* Whether a stack of @thread, of which the view shows @frames, has no process to start with. */
static inline bool lacks_process(const struct view *view, const struct profile *profile, u32 thread,
				 const frame_list *frames)
{
	return profile_thread(profile, thread)->spelling == SPELLING_NO_PROCESS && frames->count &&
	       !view->threads;
}

/* Makes @label printable in place, and returns it. */
static inline char *printable(char *label)
{
	make_printable(label);
	return label;
}

/* These return printable text, for the caller to free. */
char *view_process_label(const struct view *view, const struct profile *profile, u32 thread);
char *view_thread_label(const struct profile *profile, u32 thread);
char *view_frame_label(const struct view *view, const struct profile *profile, u32 frame);
