/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Parses the frames of folded text, by the spellings of report/view.c. However a frame is
 * classified, a view with lines spells it exactly as it was read, so a wrong guess costs only a
 * colour.
 */
#pragma once

#include "profile/profile.h"

/* Adds each of @texts to @profile as a frame. Returns their numbers, to be freed. */
u32 *add_folded_frames(struct profile *profile, const struct string_table *texts);

/* Whether @text has a spelling that only a function can have, and no process. */
bool is_folded_function(const char *text);

/* Whether flamegraph.pl would take @word for a count. */
static inline bool is_folded_count(const char *word)
{
	return *word && !word[strspn(word, "0123456789.")];
}
