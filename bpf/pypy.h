/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * The walk of a thread's PyPy frames. Each entry of its list becomes one group: that of the
 * interpreter has one function, and no anchor since it is on the heap; that of generated code has
 * all the functions that were compiled into it, and is on the stack.
 */
#pragma once

#include "bpf/pypy_code.h"
#include "bpf/pypy_jit.h"

#define PYPY_READY 42
#define PYPY_MAX_THREADS 8192
#define PYPY_MAX_ID_GAP 4096 /* from pthread_self() up to the thread pointer */
#define PYPY_MAX_JIT_FRAME_SIZE 512

enum {
	PYPY_INTERPRETED = 1,
	PYPY_COMPILED = 3
};

/* By the remainder of a thread's ID, where its locals were last found. It is checked at each use.
 */
static __u64 pypy_threads[1024];

/* Whether those are the sampled thread's locals. It leaves them in w->object. */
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

/* The sampled thread's innermost entry, or 0. */
__noinline __u64 pypy_first_entry(struct interp_walker *w)
{
	__u64 *last;

	if (!w)
		return 0;
	last = &pypy_threads[w->tid % (sizeof(pypy_threads) / sizeof(*pypy_threads))];
	if (!pypy_try_locals(w, *last)) {
		w->pypy.locals = w->bias + w->layout.pypy.threads;
		bpf_loop(PYPY_MAX_THREADS, pypy_search_threads, &w, 0);
		if (!w->pypy.is_sound)
			return 0;
		*last = w->pypy.locals;
	}
	return field(__u64, w->object, w->layout.pypy.locals_entry);
}

/*
 * Generated code that calls more of it either hands on a call that it had begun to inline, at that
 * function's loop, or makes a new one. The map does not say which, and for recursion it matters. It
 * takes an inlined call for the first, and a function that is inlined in itself twice has hardly a
 * loop in its way.
 */
static __always_inline bool pypy_hands_on_call(const struct pypy_walk *walk)
{
	__u32 last = walk->nr_ids - 1;

	return walk->nr_ids == 2 ||
	       (walk->nr_ids > 2 && (walk->ids[(last - 1) % PYPY_MAX_INLINED] != walk->repeat ||
				     walk->ids[(last - 2) % PYPY_MAX_INLINED] != walk->repeat));
}

/*
 * malloc() hands out entries in runs, and shuffles them as it reuses them. So each is read with its
 * neighbours, which are kept for the rest of the sample.
 */
static __always_inline bool pypy_fetch_entry(struct pypy_walk *walk, __u64 address)
{
	__u64 offset = address % PYPY_BLOCK_SIZE, start = address - offset;
	__u64 slot = hash_bits(start, PYPY_BLOCK_BITS);

	opaque(offset);
	if (offset > PYPY_BLOCK_SIZE - sizeof(walk->entry))
		return !bpf_probe_read_user(&walk->entry, sizeof(walk->entry), (void *)address);
	if (walk->block_starts[slot] != start &&
	    bpf_probe_read_user(walk->blocks[slot], PYPY_BLOCK_SIZE, (void *)start))
		return false;
	walk->block_starts[slot] = start;
	walk->entry = *(struct pypy_entry *)&walk->blocks[slot][offset / sizeof(__u64)];
	return true;
}

/* Moves on to the next entry, and lists its IDs. */
static __always_inline bool pypy_read_entry(struct scratch *scratch)
{
	struct interp_walker *w = &scratch->walker;
	struct pypy_walk *walk = &w->pypy;
	__u64 address = walk->entry.next;
	bool is_known;

	if (address == walk->mark || address % sizeof(__u64) || !pypy_fetch_entry(walk, address))
		return false;
	if (!(walk->nr_entries & (walk->nr_entries + 1)))
		walk->mark = address;
	walk->nr_entries++;

	if (walk->entry.kind == PYPY_INTERPRETED) {
		walk->ids[0] = walk->entry.value;
		walk->nr_ids = 1;
		walk->needs_caller = false;
		return true;
	}
	if (walk->entry.kind != PYPY_COMPILED || walk->needs_caller ||
	    address - walk->entry.value > PYPY_MAX_JIT_FRAME_SIZE)
		return false;
	pypy_find_pc(scratch);
	is_known = pypy_read_ids(w);
	if (!pypy_hands_on_call(walk))
		walk->repeat = 0;
	/* The leaf may be in a stub that the map leaves out; any other frame would leave a hole. */
	if (is_known || walk->nr_entries == 1)
		return true;
	/* Unless the map has but one function for it, and the interpreter has listed that. */
	walk->needs_caller = true;
	return !w->layout.pypy.maps_inlining;
}

static long pypy_step(__u32 step, struct scratch **context)
{
	struct scratch *scratch = *context;
	struct interp_walker *w = &scratch->walker;
	struct pypy_walk *walk = &w->pypy;
	bool is_compiled;
	__u64 id = 0;

	walk->is_sound = !walk->nr_ids && !walk->entry.next;
	if (walk->is_sound || (!walk->nr_ids && !pypy_read_entry(scratch)))
		return 1;
	/* Entries without a frame of their own take room too. */
	if (scratch->sample.nr_items > 2 * settings.max_depth + 8) {
		walk->is_sound = add_item(scratch, ITEM_TOO_DEEP, 0, 0);
		return 1;
	}
	if (walk->nr_ids)
		id = walk->ids[--walk->nr_ids % PYPY_MAX_INLINED];
	if (id % PYPY_ID_STEP)
		return 1;

	if (id && id != walk->repeat) {
		if (!set_code(w, mix(walk->process, id), 0) && !pypy_send_code(w, id))
			return 1;
		if (!add_frame(scratch, 0)) {
			walk->is_sound = w->depth > settings.max_depth;
			return 1;
		}
	}
	walk->repeat = 0;
	if (walk->nr_ids)
		return 0;

	/* Generated code takes over a call that its caller has listed already. */
	is_compiled = walk->entry.kind == PYPY_COMPILED;
	walk->repeat = is_compiled ? id : 0;
	return !add_item(scratch, ITEM_ENTRY, is_compiled ? walk->entry.value : 0, 0);
}

static __always_inline bool walk_pypy(struct scratch *scratch)
{
	const struct image_id *image = &scratch->sample.image;
	struct interp_walker *w = &scratch->walker;
	const struct pypy_layout *layout = &w->layout.pypy;
	struct pypy_walk *walk = &w->pypy;

	walk->process = mix(mix(mix(w->bias, w->pid), image->start_time), image->exec_count);
	if (settings.waits)
		check_for_lock(scratch, w->bias + layout->bss_end - layout->bss_size,
			       layout->bss_size);
	walk->entry.next = pypy_first_entry(w);
	walk->mark = walk->nr_entries = walk->repeat = 0;
	walk->nr_ids = walk->jit.native = walk->search.nr_probes = 0;
	walk->needs_caller = false;
	__builtin_memset(walk->block_starts, 0xff, sizeof(walk->block_starts));
	bpf_loop(4 * settings.max_depth + PYPY_MAX_INLINED, pypy_step, &scratch, 0);
	return walk->is_sound;
}
