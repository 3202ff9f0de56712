/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Walks a thread's CPython frames. */
#pragma once

#include "bpf/runtime/cpython/code.h"
#include "bpf/runtime/cpython/thread.h"
#include "bpf/runtime/cpython/thread_name.h"

/* A thread has a state in each interpreter that it has entered. */
#define CPYTHON_MAX_STATES 3

/* The frames of Python-to-Python calls are adjacent. Two frames this close count as such. */
#define MAX_FRAME_STRIDE 1024

/* The eval function links its cframe and its frame within this many bytes of its start. */
#define MAX_EVAL_PROLOGUE 512

#define CPYTHON_FRAMES_PER_ROUND 2
#define OWNED_BY_GENERATOR 1
#define CO_MAKES_GENERATOR 0x2a0 /* CO_GENERATOR, CO_COROUTINE or CO_ASYNC_GENERATOR */

/*
 * Returns the bytes of the current frame. Once two frames have proved adjacent, one read fetches
 * all the earlier frames in the window.
 */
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
 * At the end of an eval call's frames, moves on to the cframe of the previous call, and checks that
 * the frame list leads to the same call. The root cframe belongs to no call.
 */
static __always_inline bool cpython_leave_call(struct interp_walker *w)
{
	const struct cpython_layout *layout = &w->layout.cpython;
	struct cpython_walk *walk = &w->cpython;

	if (!walk->cframe)
		return true;
	if (!cpython_cframe_is_a_call(walk))
		return false;
	walk->cframe = read_word(w, walk->cframe + layout->cframe_previous);
	return walk->cframe && (layout->frames == CPYTHON_CFRAMES ||
				read_word(w, walk->cframe + layout->cframe_frame) == walk->frame);
}

/*
 * From 3.11, the owner field tells. In 3.10, f_gen does, which follows the entry field. In 3.9 any
 * frame may count as a generator's, since f_executing alone shows whether it is delegating.
 */
static __always_inline bool cpython_is_generator(const struct cpython_layout *layout,
						 const void *frame)
{
	if (layout->frames == CPYTHON_SHIM_FRAMES)
		return field(__u8, frame, layout->frame_entry) == OWNED_BY_GENERATOR;
	if (layout->frames == CPYTHON_FLAGGED_FRAMES)
		return field(__u8, frame, layout->frame_entry + 1) == OWNED_BY_GENERATOR;
	return layout->frames == CPYTHON_HEAP_FRAMES ||
	       field(__u64, frame, layout->frame_entry + sizeof(__u64));
}

enum cpython_found {
	FOUND_INVALID,
	FOUND_FRAME = 1,
	FOUND_ENTRY = 2,  /* with FOUND_FRAME, or alone for a shim */
	FOUND_HIDDEN = 4, /* in place of FOUND_FRAME */
};

/*
 * Reads the current frame and moves on to its caller. Returns enum cpython_found bits.
 *
 * For the verifier: a global function is checked once. Inlined into the loop, this one makes the
 * walker take six to ten times as long to load on Linux 6.18, and frames are missing meanwhile.
 */
__noinline int cpython_read_frame(struct interp_walker *w)
{
	const struct cpython_layout *layout;
	bool is_generator, is_delegating;
	__u64 code, start, copy, size;
	struct cpython_walk *walk;
	int found = FOUND_FRAME;
	const void *frame;
	__u8 entry;

	if (!w)
		return FOUND_INVALID;
	layout = &w->layout.cpython;
	walk = &w->cpython;
	size = (layout->frame_entry > layout->frame_position ? layout->frame_entry :
							       layout->frame_position) +
	       sizeof(__u64);
	frame = walk->frame % sizeof(__u64) ? NULL : cpython_frame_bytes(w, size);
	if (!frame)
		return FOUND_INVALID;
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
		return cpython_leave_call(w) ? FOUND_ENTRY : FOUND_INVALID;
	walk->last_frame = walk->entry;
	/* Older releases give such a generator no caller either, so it cannot be placed. */
	if (is_delegating && !walk->frame)
		return FOUND_ENTRY;

	if (code != walk->code.address && !cpython_find_code(w, code))
		return FOUND_INVALID;
	/*
	 * From 3.11, a call of a generator function has a frame only while it creates the
	 * generator. Tracebacks leave that frame out, since the function's body has not begun.
	 */
	if (!w->depth && walk->code.flags & CO_MAKES_GENERATOR && !is_generator)
		found = FOUND_HIDDEN;
	if (layout->frames >= CPYTHON_FLAGGED_FRAMES) {
		start = code + layout->code_instructions;
		if (settings.lines && copy)
			start = read_word(w, walk->code.copies + (1 + copy) * sizeof(__u64));
		walk->position -= start;
	}
	if (is_delegating || layout->frames == CPYTHON_SHIM_FRAMES ||
	    (layout->frames == CPYTHON_FLAGGED_FRAMES && !entry))
		return found;
	walk->entry = walk->cframe;
	if (cpython_leave_call(w))
		return found | FOUND_ENTRY;
	/* In 3.11, a delegating generator keeps a stale is_entry from the last time that it ran. */
	walk->cframe = walk->entry;
	return layout->frames == CPYTHON_FLAGGED_FRAMES && is_generator ? FOUND_FRAME :
									  FOUND_INVALID;
}

/* Brent's cycle detection: the mark moves at each power of two, so any cycle returns to it. */
static __always_inline bool cpython_is_in_cycle(struct cpython_walk *walk)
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
		cpython_is_in_cycle(walk) ? FOUND_INVALID : cpython_read_frame(&scratch->walker);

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

/* Unrolled for the verifier: with a loop here, recent kernels check the whole program twice. */
static long cpython_walk_round(__u32 round, struct scratch **context)
{
#pragma unroll
	for (int i = 0; i < CPYTHON_FRAMES_PER_ROUND; i++)
		if (cpython_walk_frame(*context))
			return 1;
	return 0;
}

static __always_inline void cpython_note_start(struct scratch *scratch)
{
	struct cpython_walk *walk = &scratch->walker.cpython;

	walk->start = (struct cpython_start){ walk->cframe, walk->frame, scratch->nr_words,
					      scratch->sample.nr_items, scratch->walker.depth };
	walk->is_retry = false;
}

/* If the native walk had no table and added no frame, the unwinder still has the sampled PC. */
static __always_inline __u64 sampled_user_pc(struct scratch *scratch)
{
	__u64 at = scratch->sample.nr_kernel;

	opaque(at);
	if (!scratch->sample.nr_native || at > settings.sample_words - WORDS(struct native_frame))
		return scratch->unwinder.state.regs.pc;
	return ((const struct native_frame *)&scratch->sample.words[at])->pc;
}

/*
 * After a successful walk of 3.10, returns whether a cframe is left over because the innermost call
 * has not linked its frame yet. A greenlet leaves a cframe over too, but at any PC.
 */
static __always_inline bool cpython_is_half_entered(struct scratch *scratch)
{
	struct interp_walker *w = &scratch->walker;
	const struct cpython_layout *layout = &w->layout.cpython;

	return layout->frames == CPYTHON_CFRAMES && !w->cpython.frame &&
	       sampled_user_pc(scratch) - (w->bias + layout->eval_function) < MAX_EVAL_PROLOGUE &&
	       cpython_cframe_is_a_call(&w->cpython);
}

/*
 * As an eval call starts and ends, its cframe and its frame are linked and unlinked some
 * instructions apart, and disagree in between. This undoes the walk, so that the retry leaves that
 * call out.
 */
static __always_inline void cpython_skip_call(struct scratch *scratch)
{
	struct interp_walker *w = &scratch->walker;
	const struct cpython_layout *layout = &w->layout.cpython;
	struct cpython_walk *walk = &w->cpython;
	const struct cpython_start *start = &walk->start;
	bool has_frame = layout->frames == CPYTHON_CFRAMES && !walk->is_sound;

	scratch->nr_words = start->nr_words;
	scratch->sample.nr_items = start->nr_items;
	w->depth = start->depth;
	walk->code.address = 0;
	walk->cframe =
		has_frame ? start->cframe : read_word(w, start->cframe + layout->cframe_previous);
	if (layout->frames != CPYTHON_CFRAMES)
		walk->frame = read_word(w, walk->cframe + layout->cframe_frame);
	else
		walk->frame = has_frame ? read_word(w, start->frame + layout->frame_previous) :
					  start->frame;
}

/*
 * Makes one attempt to walk the frames of a thread state. Each state gets up to two. The verifier
 * checks a callback anew for each place and path that calls it, so only this function starts the
 * loop over the frames.
 */
static long cpython_try_state(__u32 attempt, struct scratch **context)
{
	struct scratch *scratch = *context;
	struct interp_walker *w = &scratch->walker;
	struct cpython_walk *walk = &w->cpython;

	walk->is_sound = !walk->frame && walk->is_retry;
	walk->mark = walk->steps = 0;
	if (!walk->is_sound)
		bpf_loop(2 * settings.max_depth / CPYTHON_FRAMES_PER_ROUND + 2, cpython_walk_round,
			 &scratch, 0);

	if (!walk->is_retry && walk->start.cframe &&
	    (!walk->is_sound || cpython_is_half_entered(scratch))) {
		cpython_skip_call(scratch);
		walk->is_retry = true;
		return 0;
	}
	if (!walk->is_sound || w->depth > settings.max_depth ||
	    ++walk->nr_states == CPYTHON_MAX_STATES || !cpython_next_state(w))
		return 1;
	cpython_note_start(scratch);
	return 0;
}

/*
 * Checks whether the thread waits for the GIL. The main interpreter's GIL is in _PyRuntime, and
 * from 3.12 a subinterpreter may have its own. The locks that Python code uses cannot be mistaken
 * for it: they are on the heap, and their waiters sleep on the heap or the stack.
 */
__noinline int cpython_check_for_lock(struct scratch *scratch, bool has_state)
{
	const struct cpython_layout *layout;
	struct interp_walker *w;

	if (!scratch)
		return 0;
	w = &scratch->walker;
	layout = &w->layout.cpython;
	check_for_lock(scratch, cpython_runtime_address(w), layout->runtime_size);
	if (has_state && layout->frames == CPYTHON_SHIM_FRAMES)
		check_for_lock(scratch, field(__u64, w->object, layout->thread_interpreter),
			       CPYTHON_INTERPRETER_LOCK_END);
	return 0;
}

static __always_inline bool cpython_walk_thread(struct scratch *scratch)
{
	struct interp_walker *w = &scratch->walker;
	bool has_state = cpython_first_state(w);

	if (settings.waits && w->thread.futex)
		cpython_check_for_lock(scratch, has_state);
	if (!has_state)
		return false;
	w->cpython_cache.walks++;
	forget_blocks(w);
	cpython_note_start(scratch);
	bpf_loop(2 * CPYTHON_MAX_STATES, cpython_try_state, &scratch, 0);
	if (settings.thread_names && w->cpython.is_sound && w->depth <= settings.max_depth &&
	    cpython_read_thread_name(w))
		add_thread_name(scratch, w->word);
	return w->cpython.is_sound;
}
