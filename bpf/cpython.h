/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The walk of a thread's CPython frames. */
#pragma once

#include "bpf/cpython_code.h"
#include "bpf/cpython_thread.h"

/* A thread has a state in each interpreter that it has entered. */
#define CPYTHON_MAX_STATES 3

/* The frames of calls from Python to Python lie back to back. */
#define MAX_FRAME_STRIDE 1024

/* The eval function has linked its cframe and its frame within so many bytes of its start. */
#define MAX_EVAL_PROLOGUE 512

#define CPYTHON_FRAMES_PER_ROUND 4
#define OWNED_BY_GENERATOR 1

/* The bytes of the frame in hand. Once two frames are seen to be neighbours, the rest are read at
 * once. */
static __always_inline const void *cpython_frame_bytes(struct interp_walker *w, __u64 size)
{
	struct cpython_walk *walk = &w->cpython;
	__u64 offset = walk->frame - w->window_start;

	if (offset < w->window_size)
		return (void *)w->window + (offset & (INTERP_WINDOW_SIZE - sizeof(__u64)));
	if (walk->last_frame - walk->frame > MAX_FRAME_STRIDE ||
	    w->layout.cpython.frames < CPYTHON_FLAGGED_FRAMES)
		return read_object(w->text, walk->frame, size) ? w->text : NULL;

	offset = walk->frame & (INTERP_WINDOW_SIZE - sizeof(__u64));
	w->window_start = walk->frame - offset;
	w->window_size = 0;
	if (bpf_probe_read_user(w->window, offset + (size & (INTERP_OBJECT_SIZE - 1)),
				(void *)w->window_start))
		return NULL;
	w->window_size = offset + 1;
	return (void *)w->window + offset;
}

/*
 * Moves on to the cframe of the eval call before the one that ends here, and checks that the frames
 * lead there too. The first cframe of all belongs to no call.
 */
static __always_inline bool cpython_leave_call(struct interp_walker *w)
{
	const struct cpython_layout *layout = &w->layout.cpython;
	struct cpython_walk *walk = &w->cpython;

	if (!walk->cframe)
		return true;
	walk->cframe = read_word(w, walk->cframe + layout->cframe_previous);
	return walk->cframe && (layout->frames == CPYTHON_CFRAMES ||
				read_word(w, walk->cframe + layout->cframe_frame) == walk->frame);
}

/* By 3.11's owner or 3.10's f_gen, which follow the entry field. 3.9's f_executing needs no help.
 */
static __always_inline bool cpython_is_generator(const struct cpython_layout *layout,
						 const void *frame)
{
	if (layout->frames == CPYTHON_FLAGGED_FRAMES)
		return field(__u8, frame, layout->frame_entry + 1) == OWNED_BY_GENERATOR;
	return layout->frames == CPYTHON_HEAP_FRAMES ||
	       field(__u64, frame, layout->frame_entry + sizeof(__u64));
}

enum cpython_found {
	FOUND_NONSENSE,
	FOUND_FRAME = 1,
	FOUND_ENTRY = 2, /* with FOUND_FRAME, or alone for a shim */
};

/* Reads the frame in hand and moves on to the one before it. */
static __always_inline int cpython_read_frame(struct interp_walker *w)
{
	const struct cpython_layout *layout = &w->layout.cpython;
	struct cpython_walk *walk = &w->cpython;
	bool is_generator, is_delegating;
	__u64 code, start, copy, size;
	const void *frame;
	__u8 entry;

	size = (layout->frame_entry > layout->frame_position ? layout->frame_entry :
							       layout->frame_position) +
	       sizeof(__u64);
	frame = walk->frame % sizeof(__u64) ? NULL : cpython_frame_bytes(w, size);
	if (!frame)
		return FOUND_NONSENSE;
	code = field(__u64, frame, layout->frame_code) & ~3ULL;
	entry = field(__u8, frame, layout->frame_entry);
	is_generator = cpython_is_generator(layout, frame);
	/* throw() links in a generator that is awaiting another, with no eval call of its own. */
	is_delegating = layout->frames < CPYTHON_FLAGGED_FRAMES && is_generator && w->depth &&
			entry != layout->entry_running;
	copy = layout->frame_copy ? field(__u32, frame, layout->frame_copy) : 0;
	walk->position = layout->frames < CPYTHON_FLAGGED_FRAMES ?
				 field(__u32, frame, layout->frame_position) :
				 field(__u64, frame, layout->frame_position);
	walk->entry = walk->frame;
	walk->frame = field(__u64, frame, layout->frame_previous);
	if (layout->frames == CPYTHON_SHIM_FRAMES && entry >= layout->shim_owner)
		return cpython_leave_call(w) ? FOUND_ENTRY : FOUND_NONSENSE;
	walk->last_frame = walk->entry;
	/* Older releases do not give it a caller either, and then it has no place at all. */
	if (is_delegating && !walk->frame)
		return FOUND_ENTRY;

	/* A thread's own copy of the instructions is found through the code object. */
	if (code != walk->code &&
	    !cpython_find_code(w, code, field(__u64, frame, layout->frame_globals),
			       settings.lines && layout->frame_copy))
		return FOUND_NONSENSE;
	if (layout->frames >= CPYTHON_FLAGGED_FRAMES) {
		start = code + layout->code_instructions;
		if (settings.lines && copy)
			start = read_word(w, walk->copies + (1 + copy) * sizeof(__u64));
		walk->position -= start;
	}
	if (is_delegating || layout->frames == CPYTHON_SHIM_FRAMES ||
	    (layout->frames == CPYTHON_FLAGGED_FRAMES && !entry))
		return FOUND_FRAME;
	walk->entry = walk->cframe;
	if (cpython_leave_call(w))
		return FOUND_FRAME | FOUND_ENTRY;
	/* In 3.11 a delegating generator has the is_entry of the last time that it ran. */
	walk->cframe = walk->entry;
	return layout->frames == CPYTHON_FLAGGED_FRAMES && is_generator ? FOUND_FRAME :
									  FOUND_NONSENSE;
}

/* Brent's way: the mark moves on at each power of two, so a circle of any length comes back to it.
 */
static __always_inline bool cpython_is_circling(struct cpython_walk *walk)
{
	__u64 steps = walk->steps++;

	if (walk->frame == walk->mark)
		return true;
	if (!(steps & (steps - 1)))
		walk->mark = walk->frame;
	return false;
}

/* Returns whether the walk has ended. */
static __always_inline bool cpython_walk_frame(struct scratch *scratch)
{
	struct cpython_walk *walk = &scratch->walker.cpython;
	int found =
		cpython_is_circling(walk) ? FOUND_NONSENSE : cpython_read_frame(&scratch->walker);

	if (!found)
		return true;
	if (found & FOUND_FRAME && !add_frame(scratch, walk->position)) {
		walk->is_sound = true;
		return true;
	}
	if (found & FOUND_ENTRY && !add_item(scratch, ITEM_ENTRY, walk->entry, 0))
		return true;
	walk->is_sound = !walk->frame && found & FOUND_ENTRY;
	return !walk->frame;
}

static long cpython_walk_round(__u32 round, struct scratch **context)
{
#pragma nounroll
	for (int i = 0; i < CPYTHON_FRAMES_PER_ROUND; i++)
		if (cpython_walk_frame(*context))
			return 1;
	return 0;
}

static __always_inline bool cpython_walk_frames(struct scratch *scratch)
{
	scratch->walker.cpython.is_sound = false;
	scratch->walker.cpython.mark = 0;
	scratch->walker.cpython.steps = 0;
	bpf_loop(2 * settings.max_depth / CPYTHON_FRAMES_PER_ROUND + 2, cpython_walk_round,
		 &scratch, 0);
	return scratch->walker.cpython.is_sound;
}

/* A native walk that has added no frame, for want of a table, is still where it started. */
static __always_inline __u64 sampled_user_pc(struct scratch *scratch)
{
	__u64 at = scratch->sample.nr_kernel;

	opaque(at);
	if (!scratch->sample.nr_native || at > settings.sample_words - WORDS(struct native_frame))
		return scratch->unwinder.state.regs.pc;
	return ((const struct native_frame *)&scratch->sample.words[at])->pc;
}

/*
 * After a sound walk of 3.10: whether a cframe is left over because the innermost call has yet to
 * link its frame. A greenlet has one left over too, but wherever the sample falls.
 */
static __always_inline bool cpython_is_half_entered(struct scratch *scratch)
{
	struct interp_walker *w = &scratch->walker;
	const struct cpython_layout *layout = &w->layout.cpython;

	return layout->frames == CPYTHON_CFRAMES && !w->cpython.frame &&
	       sampled_user_pc(scratch) - (w->bias + layout->eval_function) < MAX_EVAL_PROLOGUE &&
	       read_word(w, w->cpython.cframe + layout->cframe_previous);
}

/*
 * As an eval call starts and ends, its cframe and its frame are linked and unlinked some
 * instructions apart, and meanwhile disagree. The second try leaves that call out.
 */
static __always_inline bool cpython_walk_state(struct scratch *scratch)
{
	struct interp_walker *w = &scratch->walker;
	const struct cpython_layout *layout = &w->layout.cpython;
	struct cpython_walk *walk = &w->cpython;
	__u64 cframe = walk->cframe, frame = walk->frame, nr_words = scratch->nr_words;
	__u32 nr_items = scratch->sample.nr_items, depth = w->depth;
	bool is_sound = cpython_walk_frames(scratch);

	if (!cframe || (is_sound && !cpython_is_half_entered(scratch)))
		return is_sound;

	scratch->nr_words = nr_words;
	scratch->sample.nr_items = nr_items;
	w->depth = depth;
	walk->code = 0;
	if (layout->frames == CPYTHON_CFRAMES) {
		walk->cframe = is_sound ? read_word(w, cframe + layout->cframe_previous) : cframe;
		walk->frame = is_sound ? frame : read_word(w, frame + layout->frame_previous);
	} else {
		walk->cframe = read_word(w, cframe + layout->cframe_previous);
		walk->frame = read_word(w, walk->cframe + layout->cframe_frame);
	}
	return !walk->frame || cpython_walk_frames(scratch);
}

static __always_inline bool walk_cpython(struct scratch *scratch)
{
	struct interp_walker *w = &scratch->walker;

	if (!cpython_only_state(w) && !cpython_next_state(w))
		return false;
	for (int i = 0; i < CPYTHON_MAX_STATES; i++) {
		if (!cpython_walk_state(scratch))
			return false;
		if (w->depth > settings.max_depth || !cpython_next_state(w))
			break;
	}
	return true;
}
