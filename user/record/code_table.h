/* SPDX-License-Identifier: BSD-2-Clause */
/* The interpreted functions that BPF has sent, and the profile's frames for them. */
#pragma once

#include "profile/profile.h"
#include "runtime/registry.h"
#include "source/source.h"

struct code_table {
	struct profile *profile;
	struct source *source;
	bool lines;
	/* By ID. When one fills up, BPF is told to send everything again, and it becomes the other.
	 */
	struct u64map current;
	struct u64map previous;
	size_t current_size;
};

void code_table_deinit(struct code_table *table);
/* For when the profile has been emptied. */
void code_table_forget_frames(struct code_table *table);
void code_table_add(struct code_table *table, const struct code_note *note);

#define NO_FRAME (~0U)	   /* the function is hidden */
#define UNKNOWN_CODE (~1U) /* it was never sent */

/* The frame for an ITEM_FRAME of @sample's runtime, or one of those two. */
u32 code_table_frame(struct code_table *table, const struct runtime_sample *sample,
		     const struct interp_item *item);
