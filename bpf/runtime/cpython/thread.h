/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Finds the sampled thread's PyThreadState, whether or not the thread holds the GIL. */
#pragma once

#include "bpf/runtime/interp.h"

#define CPYTHON_MAX_THREADS 8192 /* thread states and interpreters in one search */

/* A state's thread_id is pthread_self(), which is at most this far below the thread pointer. */
#define MAX_PTHREAD_SIZE 4096

/* An interpreter state is larger, and has its GIL below this. */
#define CPYTHON_INTERPRETER_LOCK_END 16384

#define MAX_THREAD_STATE_SIZE 512 /* in the releases that have cframes */

/*
 * Caches the address of each thread's state in the main interpreter, indexed by its TID modulo the
 * size. An entry is checked at each use.
 */
static __u64 cpython_threads[4096];

/* The root cframe is part of the thread state, and 3.10 leaves its link uninitialised. */
static __always_inline bool cpython_cframe_is_a_call(const struct cpython_walk *walk)
{
	return walk->cframe && walk->cframe - walk->state >= MAX_THREAD_STATE_SIZE;
}

/*
 * Returns whether @thread is the sampled thread's state and is inside an eval call, and if so sets
 * the walk's first frame. Leaves a copy of the state in w->object.
 */
__noinline int cpython_try_thread(struct interp_walker *w, __u64 thread)
{
	const struct cpython_layout *layout;
	struct cpython_walk *walk;

	if (!w)
		return false;
	layout = &w->layout.cpython;
	walk = &w->cpython;
	if (!read_object(w->object, thread, CPYTHON_OBJECT_SIZE) ||
	    w->thread.pointer - field(__u64, w->object, layout->thread_id) > MAX_PTHREAD_SIZE)
		return false;

	walk->state = thread;
	walk->cframe = layout->thread_cframe ? field(__u64, w->object, layout->thread_cframe) : 0;
	walk->frame = layout->thread_frame ? field(__u64, w->object, layout->thread_frame) :
					     read_word(w, walk->cframe + layout->cframe_frame);
	return walk->frame || cpython_cframe_is_a_call(walk);
}

static __always_inline __u64 *cpython_thread_slot(struct interp_walker *w)
{
	return &cpython_threads[w->tid % (sizeof(cpython_threads) / sizeof(*cpython_threads))];
}

static long cpython_search_threads(__u32 step, struct interp_walker **context)
{
	struct interp_walker *w = *context;
	const struct cpython_layout *layout = &w->layout.cpython;
	struct cpython_walk *walk = &w->cpython;

	if (!walk->thread) {
		if (!walk->interpreter)
			return 1;
		walk->thread = read_word(w, walk->interpreter + layout->interpreter_threads);
		walk->interpreter = read_word(w, walk->interpreter + layout->interpreter_next);
		return 0;
	}
	if (!cpython_try_thread(w, walk->thread)) {
		walk->thread = field(__u64, w->object, layout->thread_next);
		return 0;
	}
	if (!walk->interpreter)
		*cpython_thread_slot(w) = walk->thread;
	walk->has_thread = true;
	return 1;
}

/*
 * Moves on to the thread's state in the next interpreter that has one. Interpreters are listed from
 * the newest to the main one, which is also their order on a stack.
 */
__noinline int cpython_next_state(struct interp_walker *w)
{
	if (!w)
		return false;
	w->cpython.has_thread = false;
	w->cpython.thread = 0;
	if (w->cpython.interpreter)
		bpf_loop(CPYTHON_MAX_THREADS, cpython_search_threads, &w, 0);
	return w->cpython.has_thread;
}

static __always_inline __u64 cpython_runtime_address(struct interp_walker *w)
{
	const struct cpython_layout *layout = &w->layout.cpython;

	return layout->runtime_pointer ? read_word(w, w->bias + layout->runtime_pointer) :
					 w->bias + layout->runtime;
}

/*
 * Finds the state without a search, if the cached address is valid and there is no subinterpreter.
 */
static __always_inline bool cpython_only_state(struct interp_walker *w)
{
	const struct cpython_layout *layout = &w->layout.cpython;
	__u64 last = *cpython_thread_slot(w), runtime = cpython_runtime_address(w);

	w->cpython = (struct cpython_walk){
		.interpreter = read_word(w, runtime + layout->runtime_interpreters),
	};
	if (!last || !cpython_try_thread(w, last) ||
	    field(__u64, w->object, layout->thread_interpreter) != w->cpython.interpreter)
		return false;
	w->cpython.interpreter = 0;
	return true;
}

__noinline int cpython_first_state(struct interp_walker *w)
{
	return w && (cpython_only_state(w) || cpython_next_state(w));
}
