/* SPDX-License-Identifier: BSD-2-Clause */
/* From addresses to a profile's frames. Each address is named once. */
#pragma once

#include "record/jit_names.h"
#include "source/source.h"

struct symbolizer {
	struct profile *profile;
	struct source *source;
	bool lines;
	u64 time;		     /* of the sample in hand */
	struct u64map kernel_frames; /* by address */
	struct u64map module_frames; /* the same, for code that can be unloaded */
	struct jit jit;
	u32 unknown_frame;
	u32 truncated_frame;
	u32 missing_frame;
	u32 gc_frame;
	u32 jit_frame; /* the last one */
};

void symbolizer_init(struct symbolizer *symbolizer, struct profile *profile, struct source *source);
void symbolizer_deinit(struct symbolizer *symbolizer);

/*
 * A function's frame, and then those inlined there; [gc] comes first if the function is a garbage
 * collector. They are valid until the next call.
 */
struct frame_run {
	const u32 *frames;
	u32 count;
};

/* @process may be NULL. */
struct frame_run name_native(struct symbolizer *symbolizer, struct process *process, u64 address);

/* Puts the frames on top of @stack, and returns the new stack. */
u32 push_kernel(struct symbolizer *symbolizer, u32 stack, const u64 *leaf_first, size_t count);

/* The same for the stack of a wait, which may have our own tracing on top. */
u32 push_waiting_kernel(struct symbolizer *symbolizer, u32 stack, const u64 *leaf_first,
			size_t count);

/* The same for a RECORD_INTERRUPT, whose handler takes the place of our own tracing. */
u32 push_interrupt_kernel(struct symbolizer *symbolizer, u32 stack, const u64 *leaf_first,
			  size_t count);

/* Drops the frames that were made for a file's addresses. */
void symbolizer_forget_file(struct mapped_file *file);

/* Call it now and then: a module or a BPF program may take another's address. */
void symbolizer_forget_modules(struct symbolizer *symbolizer);
