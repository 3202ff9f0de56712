/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Takes a frame of folded text apart, by the spellings of report/view.c. Whatever is made of a
 * text, a view with lines spells it the same again, so a wrong guess costs only a colour.
 */
#pragma once

#include "profile/profile.h"

/* Adds each of @texts to @profile as a frame. Returns their numbers, to be freed. */
u32 *add_folded_frames(struct profile *profile, const struct string_table *texts);

/* The ID in "name/ID", or 0 if there is none. Then sets @name_length. */
u32 folded_task_id(const char *text, size_t *name_length);
