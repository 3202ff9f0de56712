/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Turns the addresses of native and kernel code into frames of a profile. Each is looked up once.
 *
 * The symbolizer never waits for DWARF to be read. An address that needs it gets deferred frames,
 * which make deferred stacks, until the caller has the symbolizer resolve them.
 */
#pragma once

#include "record/deferred_stacks.h"
#include "record/jit_names.h"
#include "record/prefetcher.h"
#include "source/source.h"

struct file_address {
	struct mapped_file *file;
	u64 offset;  /* in the file */
	u64 address; /* as the file's own tables have it */
};

struct symbolizer {
	struct profile *profile;
	struct source *source;
	bool lines;
	u64 time;		     /* of the current sample */
	struct u64map kernel_frames; /* by address */
	struct u64map module_frames; /* the same, for code that can be unloaded */
	struct jit jit;
	VEC(struct file_address) deferred_addresses;
	struct deferred_stacks deferred;
	struct prefetcher prefetcher;
	u32 unknown_frame;
	u32 truncated_frame;
	u32 missing_frame;
	u32 gc_frame;
	u32 jit_frame; /* the last JIT frame that name_native() returned */
};

void symbolizer_init(struct symbolizer *symbolizer, struct profile *profile, struct source *source);
void symbolizer_deinit(struct symbolizer *symbolizer);

/*
 * Returns the address's function, and then each function that is inlined there. [gc] comes first if
 * the function is a garbage collector. The array is valid until the next call. @process may be
 * NULL.
 */
struct frame_run name_native(struct symbolizer *symbolizer, struct process *process, u64 address);

/* Like profile_add_call(), but the frame and the stacks may be deferred. */
static inline u32 symbolizer_add_call(struct symbolizer *symbolizer, u32 callers, u32 frame)
{
	return deferred_stacks_add_call(&symbolizer->deferred, symbolizer->profile, callers, frame);
}

/* While this is true, the profile must not be emptied. */
static inline bool symbolizer_has_deferred(const struct symbolizer *symbolizer)
{
	return symbolizer->deferred_addresses.count;
}

/* Returns roughly how many bytes the deferred addresses and stacks take. */
size_t symbolizer_deferred_size(const struct symbolizer *symbolizer);

/* Marks the files of the deferred addresses as used at @time, which keeps them from eviction. */
void symbolizer_keep_files(struct symbolizer *symbolizer, u64 time);

/*
 * Waits until the DWARF of the deferred addresses has been read, and names them. Returns their
 * stacks, for resolved_stack(), and the caller must deinit those.
 */
struct deferred_stacks symbolizer_resolve(struct symbolizer *symbolizer);

/* Pushes the frames of a kernel stack onto @stack, and returns the new stack. */
u32 push_kernel(struct symbolizer *symbolizer, u32 stack, const u64 *leaf_first, size_t count);

/* The same for the stack of a wait. The frames of our own tracepoint are left out. */
u32 push_waiting_kernel(struct symbolizer *symbolizer, u32 stack, const u64 *leaf_first,
			size_t count);

/*
 * The same for a RECORD_INTERRUPT. The interrupt's handler replaces the frames of our tracepoint.
 */
u32 push_interrupt_kernel(struct symbolizer *symbolizer, u32 stack, const u64 *leaf_first,
			  size_t count);

/* Drops the frames that were made for a file's addresses. */
void symbolizer_forget_file(struct mapped_file *file);

/* Call this periodically: a kernel module or a BPF program may reuse another's addresses. */
void symbolizer_forget_modules(struct symbolizer *symbolizer);
