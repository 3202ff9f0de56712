/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * What the formats of other tools share. They have their own place for a sample's process and
 * thread, so a stack starts with those only where something would be lost otherwise. Such owners
 * are numbered after the profile's frames, and pass for frames here.
 */
#pragma once

#include "report/view.h"

static inline size_t export_nr_frames(const struct profile *profile)
{
	return profile->frames.count + 2 * (size_t)profile->threads.count;
}

static inline bool export_is_owner(const struct profile *profile, u32 frame)
{
	return frame >= profile->frames.count;
}

/*
 * Replaces @frames by those of @site, root first. They start with the owners if @with_owners is
 * set, if the thread has no IDs, or if the view shows no frame: viewers drop an empty stack.
 */
void export_stack(const struct view *view, const struct profile *profile, u32 site,
		  bool with_owners, frame_list *frames);

/* An owner's is all zero. */
const struct frame *export_frame(const struct profile *profile, u32 frame);

/* As in folded text. For the caller to free. */
char *export_label(const struct view *view, const struct profile *profile, u32 frame);

/* The whole path of a frame's source if that is known, or as much as is; or "". */
const char *export_file(const struct profile *profile, const struct frame *frame);

/* Interns @text as it is once it has been made printable. */
u32 export_string(struct string_table *strings, const char *text);

/* Calls @put with a line for each kind of loss that the run had. */
void export_losses(const struct metadata *metadata, void (*put)(void *context, const char *line),
		   void *context);
