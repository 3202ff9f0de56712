/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Lists the inlined calls that are in progress in a native frame of PyPy's generated code.
 *
 * If the frame has called out, its PC is just before that call's guard, whose resume data lists the
 * inlined calls exactly. Any other PC lies between two guards, and the codemap carries the calls of
 * either guard over to the PC. Where the codemap cannot be trusted, only the calls that both guards
 * have in common are listed.
 */
#pragma once

#include "bpf/runtime/pypy/chain.h"
#include "bpf/runtime/pypy/sites.h"

/*
 * Until a function is compiled, generated code calls a placeholder (compile_tmp_callback) that runs
 * the interpreter. The placeholder inlines nothing and has no call guard. It is recognised by its
 * short GC table.
 */
#define PYPY_PLACEHOLDER_OBJECTS 4
#define PYPY_MAX_CALL_TAIL 192 /* bytes of code from a call to its guard */

static __always_inline void pypy_list_gap(struct pypy_walk *walk)
{
	walk->calls.ids[0] = PYPY_UNKNOWN;
	walk->calls.count = 1;
	walk->chain.is_synced = false;
}

/*
 * Identifies one call, going from the innermost outwards. The chain of frames is followed until it
 * reaches the jitframe, which holds the values for the remaining calls.
 */
static long pypy_follow_call(__u32 step, struct interp_walker **context)
{
	struct interp_walker *w = *context;
	struct pypy_resume *resume = &w->pypy.next;
	struct pypy_chain *chain = &w->pypy.chain;
	__u32 call = --chain->nr_left, id = pypy_identify_call(w, resume, call);

	if (!resume->jit_frame && pypy_sync_chain(w, id, resume->guard, true)) {
		if (chain->guard)
			pypy_pass_jit_frame(w, resume);
		id = id ?: chain->id ?: pypy_identify_call(w, resume, call);
	}
	pypy_call(&w->pypy.calls, call) = id;
	return 0;
}

/* Returns whether the calls are the same whenever the code is at @guard. */
static __always_inline bool pypy_list_at_call(struct interp_walker *w, __u64 guard)
{
	struct pypy_walk *walk = &w->pypy;

	if (!pypy_open_resume(w, &walk->next, guard)) {
		pypy_list_gap(walk);
		return false;
	}
	/* If the frame pointer points to the jitframe, there is no need to search the chain. */
	pypy_peek_jit_frame(w, walk->jit.frame_pointer);
	if (walk->next.calls.count && walk->chain.guard == walk->next.guard) {
		pypy_pass_jit_frame(w, &walk->next);
		walk->chain.is_synced = true;
	}
	walk->calls.count = walk->chain.nr_left = walk->next.calls.count;
	bpf_loop(walk->calls.count, pypy_follow_call, &w, 0);
	return walk->next.is_constant;
}

static long pypy_identify_next(__u32 step, void **context)
{
	struct interp_walker *w = context[0];
	struct pypy_resume *resume = context[1];
	__u32 call = --w->pypy.chain.nr_left;
	__u32 id = pypy_identify_call(w, resume, call);

	pypy_call(&resume->calls, call) = id;
	resume->has_unknown |= id == PYPY_UNKNOWN;
	return 0;
}

/* Reads the calls at the nearest guard in @direction that has resume data of its own. */
__noinline int pypy_read_nearest(struct interp_walker *w, struct pypy_resume *resume, __s32 from,
				 __s32 direction)
{
	void *context[2];

	if (!w || !resume || !pypy_seek_guard(w, from, direction, PYPY_OWN_GUARD))
		return false;
	/* If this guard is in an out-of-line slow path, its successor in the table is nearer. */
	resume->guard = w->pypy.table.guard;
	resume->position = w->pypy.table.position;
	if (ARCH_PYPY_SLOW_PATH_TAIL && direction > 0 &&
	    pypy_seek_guard(w, w->pypy.table.at + 1, 1, PYPY_OWN_GUARD) &&
	    w->pypy.table.position < resume->position)
		resume->guard = w->pypy.table.guard;
	if (!pypy_open_resume(w, resume, resume->guard))
		return false;
	/* A helper preserves the registers that are still live after its call. */
	resume->is_live = w->pypy.jit.is_running || direction > 0;
	resume->is_nearby = true;
	resume->has_unknown = false;
	resume->jit_frame = w->pypy.jit.frame_pointer;
	w->pypy.chain.nr_left = resume->calls.count;
	context[0] = w;
	context[1] = resume;
	bpf_loop(resume->calls.count, pypy_identify_next, context, 0);
	return true;
}

static long pypy_take_common_call(__u32 step, struct interp_walker **context)
{
	struct pypy_walk *walk = &(*context)->pypy;
	__u32 call = walk->calls.count;
	__u32 before = pypy_call(&walk->other.calls, call),
	      after = pypy_call(&walk->next.calls, call);

	if (call >= walk->other.calls.count || call >= walk->next.calls.count ||
	    (before != PYPY_UNKNOWN && after != PYPY_UNKNOWN && before != after))
		return 1;
	pypy_call(&walk->calls, walk->calls.count++) = before ?: after;
	return 0;
}

/*
 * Lists the calls at a PC between two guards, from the guard that agrees better with the codemap.
 */
static __always_inline void pypy_list_between(struct interp_walker *w, __s32 division)
{
	struct pypy_walk *walk = &w->pypy;
	bool has_previous = pypy_read_nearest(w, &walk->other, division - 1, -1);
	int previous = has_previous ? pypy_align(w, &walk->other) : 0, next;

	walk->chain.is_synced = false;
	if (previous == PYPY_BEST_RATING)
		return;
	/* With no later guard, use the end of the trace, where no call is in progress. */
	if (!pypy_read_nearest(w, &walk->next, division, 1)) {
		walk->next.calls.count = walk->next.has_unknown = 0;
		walk->next.position = walk->jit.start + walk->jit.code_size;
	}
	next = pypy_align(w, &walk->next);
	if (next && next < previous)
		pypy_align(w, &walk->other);
	if (next || previous)
		return;
	if (!has_previous)
		pypy_read_nearest(w, &walk->other, division, 1);
	bpf_loop(PYPY_MAX_INLINED, pypy_take_common_call, &w, 0);
}

/*
 * For a frame whose PC is unknown or not in the codemap. The chain of frames still tells whether
 * the generated code has made a call. Returns that call's guard, or 0.
 */
static __always_inline __u64 pypy_guard_by_chain(struct interp_walker *w)
{
	struct pypy_chain *chain = &w->pypy.chain;
	bool is_leaf = w->pypy.nr_entries == 1;

	pypy_peek(w);
	if (chain->guard && (chain->is_synced || (is_leaf && !w->pypy.jit.pc)))
		return chain->guard;
	if (!is_leaf && (chain->is_virtual_reference || !chain->is_synced))
		pypy_list_gap(&w->pypy);
	return 0;
}

/*
 * Returns the guard of the call that the frame has made. Otherwise lists the inlined calls itself,
 * and returns 0. Only the innermost frame can be anywhere but at such a call: it may be running, or
 * in a helper that runs no Python code.
 */
static __always_inline __u64 pypy_guard_by_pc(struct interp_walker *w)
{
	struct pypy_walk *walk = &w->pypy;
	__s32 division = pypy_divide_table(w);

	if (walk->nr_entries > 1) {
		if (pypy_seek_guard(w, division, 1, PYPY_CALL_GUARD))
			return walk->table.guard;
		if (walk->table.at > PYPY_PLACEHOLDER_OBJECTS)
			pypy_list_gap(walk);
		return 0;
	}
	if (!walk->jit.is_running) {
		if (!pypy_seek_guard(w, division, 1, PYPY_SHARING_GUARD)) {
			if (pypy_leave_slow_path(w))
				division = pypy_divide_table(w);
		} else if (walk->table.kind == PYPY_CALL_GUARD &&
			   (ARCH_PYPY_GUARD_SIZE ||
			    walk->table.position - walk->jit.pc <= PYPY_MAX_CALL_TAIL)) {
			return walk->table.guard;
		}
	}
	pypy_list_between(w, division);
	return 0;
}

/* Lists the current entry's calls. Fails if that takes the chain, and the chain is behind. */
__noinline int pypy_list_inlined(struct interp_walker *w)
{
	struct pypy_walk *walk;
	__u64 guard, slot = 0;

	if (!w)
		return false;
	walk = &w->pypy;
	if (pypy_recall_site(w)) {
		walk->chain.is_behind = true;
		return true;
	}
	if (walk->chain.is_behind)
		return false;

	pypy_pass_deferred(w);
	if (walk->jit.pc && pypy_find_node(w)) {
		walk->owner = pypy_owner(w, pypy_first_span(&walk->jit));
		guard = pypy_guard_by_pc(w);
		slot = walk->jit.start + walk->table.at * sizeof(__u64);
	} else {
		guard = pypy_guard_by_chain(w);
	}
	if (guard && pypy_list_at_call(w, guard) && slot)
		pypy_remember_site(w, slot);
	return true;
}
