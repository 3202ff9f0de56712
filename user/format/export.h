/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Helpers for the formats of other tools. These formats have their own fields for a sample's
 * process and thread, so a stack starts with a frame for either only where information would be
 * lost otherwise. Such a frame is called an owner. Owners are numbered after the profile's frames,
 * and the functions here accept both.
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

/* The frame with that number. For an owner, all its members are 0. */
const struct frame *export_frame(const struct profile *profile, u32 frame);

/* The frame's text, as folded stacks spell it. The caller frees it. */
char *export_label(const struct view *view, const struct profile *profile, u32 frame);

/* The whole path of the frame's source file if that is known, or else its short path, or "". */
const char *export_file(const struct profile *profile, const struct frame *frame);

/* Interns a printable copy of @text. */
u32 export_string(struct string_table *strings, const char *text);

/* A line about a statistic that counts a loss, for the caller to free. NULL for any other, or for
 * 0. */
char *export_loss(const struct metadata *metadata, enum statistic statistic);
