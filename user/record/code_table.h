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
	/*
	 * Two generations of functions, by ID. When @current is full, it replaces @previous, and
	 * the source is told to send every function again.
	 */
	struct u64map current;
	struct u64map previous;
	size_t current_size;
};

void code_table_deinit(struct code_table *table);
/* Forgets all cached frame IDs. Call this when the profile has been emptied. */
void code_table_forget_frames(struct code_table *table);
void code_table_add(struct code_table *table, const struct code_note *note);

/* Returns the name in the note @id, or NULL if that has not come. */
const char *code_table_name(const struct code_table *table, u64 id);

#define NO_FRAME (~0U)	   /* the function is hidden */
#define UNKNOWN_CODE (~1U) /* the function was never sent, or its names cannot be read */

/* Returns the frame for an ITEM_FRAME of @sample's runtime, or NO_FRAME or UNKNOWN_CODE. */
u32 code_table_frame(struct code_table *table, const struct runtime_sample *sample,
		     const struct interp_item *item);
