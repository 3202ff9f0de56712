/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Walks a thread's vmprof stack. Each entry becomes one group of frames for the splice.
 *
 * An interpreted entry has one function. It is on the heap, so its group has no anchor. An entry of
 * generated code is on the native stack, and its group has the inlined calls that are in progress.
 * The function that the trace was compiled for belongs to the next entry, and is moved into the
 * trace's group, since the generated code is what runs it.
 *
 * The __noinline functions of this folder are global functions, which the verifier checks only
 * once. It assumes that their pointer arguments may be NULL, so each function tests for that.
 */
#pragma once

#include "bpf/runtime/blocks.h"
#include "bpf/runtime/pypy/inlined.h"

#define PYPY_READY 42
#define PYPY_MAX_THREADS 8192
#define PYPY_MAX_ID_GAP 4096 /* from pthread_self() up to the thread pointer */
#define PYPY_MAX_JIT_FRAME_SIZE 512

/* Caches the address of each thread's locals, by thread ID. Every use checks the address again. */
static __u64 pypy_threads[1024];

/* Reads @locals into w->object, and returns whether they belong to the sampled thread. */
static __always_inline bool pypy_try_locals(struct interp_walker *w, __u64 locals)
{
	const struct pypy_layout *layout = &w->layout.pypy;

	return read_object(w->object, locals, layout->locals_entry + sizeof(__u64)) &&
	       field(__s32, w->object, offsetof(struct pypy_locals, ready)) == PYPY_READY &&
	       w->thread.pointer - field(__u64, w->object, layout->locals_id) <= PYPY_MAX_ID_GAP;
}

static long pypy_search_threads(__u32 step, struct interp_walker **context)
{
	struct interp_walker *w = *context;
	__u64 next = read_word(w, w->pypy.locals + offsetof(struct pypy_locals, next));

	w->pypy.locals = next;
	w->pypy.is_sound = pypy_try_locals(w, next);
	return w->pypy.is_sound || !next || next == w->bias + w->layout.pypy.threads;
}

/*
 * Returns the top of the thread's vmprof stack, or 0. Also finds the head of the chain of frames.
 */
static __always_inline __u64 pypy_first_entry(struct interp_walker *w)
{
	__u64 *last = &pypy_threads[w->tid % (sizeof(pypy_threads) / sizeof(*pypy_threads))];
	__u64 context;

	if (!pypy_try_locals(w, *last)) {
		w->pypy.locals = w->bias + w->layout.pypy.threads;
		bpf_loop(PYPY_MAX_THREADS, pypy_search_threads, &w, 0);
		if (!w->pypy.is_sound)
			return 0;
		*last = w->pypy.locals;
	}
	/* In the locals, the execution context follows the thread's ID. */
	context = field(__u64, w->object, w->layout.pypy.locals_id + sizeof(__u64));
	w->pypy.chain.reference = read_word(w, context + w->layout.pypy.chain.top);
	return field(__u64, w->object, w->layout.pypy.locals_entry);
}

/* Goes to the top of the vmprof stack, and takes back any items that the walk has added. */
__noinline int pypy_start_walk(struct scratch *scratch)
{
	struct interp_walker *w;
	struct pypy_walk *walk;

	if (!scratch)
		return 0;
	w = &scratch->walker;
	walk = &w->pypy;
	scratch->nr_words -=
		(scratch->sample.nr_items - walk->first_item) * WORDS(struct interp_item);
	scratch->sample.nr_items = walk->first_item;
	walk->entry.next = pypy_first_entry(w);
	walk->mark = walk->nr_entries = 0;
	walk->calls.count = walk->jit.native = walk->owner = w->depth = 0;
	walk->chain.nr_deferred = walk->chain.is_synced = walk->chain.is_behind = 0;
	return 0;
}

/* Advances to the next vmprof entry, and returns whether that entry is valid. */
__noinline int pypy_advance(struct interp_walker *w)
{
	const struct pypy_entry *entry;
	struct pypy_entry callee;
	struct pypy_walk *walk;

	if (!w)
		return false;
	walk = &w->pypy;
	callee = walk->entry;
	entry = callee.next == walk->mark ? NULL : read_clustered(w, callee.next, sizeof(*entry));
	if (!entry)
		return false;
	walk->entry = *entry;
	if (!(walk->nr_entries & (walk->nr_entries + 1)))
		walk->mark = callee.next;
	walk->nr_entries++;
	walk->owner = PYPY_UNKNOWN;

	if (walk->entry.kind == PYPY_INTERPRETED) {
		walk->calls.ids[0] = walk->entry.value;
		walk->calls.count = 1;
		pypy_defer_entry(&walk->chain, callee.next);
		return walk->entry.value && walk->entry.value == walk->calls.ids[0];
	}
	pypy_find_frame_pointer(w, &callee);
	return walk->entry.kind == PYPY_JITTED &&
	       callee.next - walk->entry.value <= PYPY_MAX_JIT_FRAME_SIZE;
}

/* Moves on to the next entry, and lists its calls. */
static __always_inline bool pypy_read_entry(struct scratch *scratch)
{
	struct interp_walker *w = &scratch->walker;

	if (!pypy_advance(w))
		return false;
	if (w->pypy.entry.kind != PYPY_JITTED)
		return true;
	pypy_find_pc(scratch);
	if (pypy_list_inlined(w))
		return true;
	w->pypy.chain.is_needed = true;
	return false;
}

/* Adds the innermost of the remaining calls to the sample. */
static __always_inline bool pypy_add_call(struct scratch *scratch)
{
	struct interp_walker *w = &scratch->walker;
	__u32 id = pypy_call(&w->pypy.calls, --w->pypy.calls.count);

	if (id == PYPY_UNKNOWN)
		return add_item(scratch, ITEM_MISSING, 0, 0);
	if (id % PYPY_ID_STEP || !pypy_set_code(w, id))
		return false;
	if (add_frame(scratch, 0))
		return true;
	w->pypy.is_sound = w->depth > settings.max_depth;
	return false;
}

/* Ends the current entry's group, if any, and reads the next entry. Returns false at the end. */
static __always_inline bool pypy_next_group(struct scratch *scratch)
{
	struct pypy_walk *walk = &scratch->walker.pypy;
	const struct pypy_calls *calls = &walk->calls;
	__u64 anchor = walk->entry.kind == PYPY_JITTED ? walk->entry.value : 0;
	bool has_group = walk->nr_entries, is_last = !walk->entry.next;
	__u32 owner = walk->owner;

	if (!is_last && !pypy_read_entry(scratch))
		return false;
	if (owner && calls->count && pypy_call(calls, calls->count - 1) == owner &&
	    !pypy_add_call(scratch))
		return false;
	if (has_group && !add_item(scratch, ITEM_ENTRY, anchor, 0))
		return false;
	walk->is_sound = is_last;
	return !is_last;
}

static long pypy_step(__u32 step, struct scratch **context)
{
	struct scratch *scratch = *context;
	struct pypy_walk *walk = &scratch->walker.pypy;

	walk->is_sound = false;
	/* Entries with no frames still take items, so the depth limit alone is not enough. */
	if (scratch->sample.nr_items > 2 * settings.max_depth + 8) {
		walk->is_sound = add_item(scratch, ITEM_TOO_DEEP, 0, 0);
		return 1;
	}
	if (walk->calls.count || pypy_next_group(scratch))
		return walk->calls.count && !pypy_add_call(scratch);
	/* If an entry needs the chain of frames after a cached call site, the walk starts over. */
	return !(walk->chain.is_behind && walk->chain.is_needed) || pypy_start_walk(scratch);
}

static __always_inline bool pypy_walk_thread(struct scratch *scratch)
{
	const struct image_id *image = &scratch->sample.image;
	struct interp_walker *w = &scratch->walker;
	const struct pypy_layout *layout = &w->layout.pypy;
	struct pypy_walk *walk = &w->pypy;

	if (!ARCH_PYPY_NR_REGISTERS)
		return false;
	walk->process = mix(mix(mix(w->bias, w->pid), image->start_time), image->exec_count);
	if (settings.waits)
		check_for_lock(scratch, w->bias + layout->bss_end - layout->bss_size,
			       layout->bss_size);
	walk->first_item = scratch->sample.nr_items;
	walk->search.nr_probes = walk->chain.is_needed = 0;
	forget_blocks(w);
	pypy_start_walk(scratch);
	bpf_loop(2 * (4 * settings.max_depth + PYPY_MAX_INLINED), pypy_step, &scratch, 0);
	return walk->is_sound;
}
