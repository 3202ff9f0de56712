/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Finds where each run of V8's frames starts and ends, and tells the native walk.
 *
 * C++ enters JavaScript through an entry frame. JavaScript calls C++ through an exit frame, or else
 * by a fast call, which makes no frame. The isolate notes the innermost of each, and an entry frame
 * saves what was noted before it.
 */
#pragma once

#include "bpf/runtime/tls_block.h"
#include "bpf/runtime/v8/site.h"

#define V8_KEY_REACH 4096 /* on either side of the thread pointer */
#define V8_ISOLATE_SELF 8 /* its stack guard starts with a pointer back to it */

#define V8_EXIT_SP (-16)
#define V8_EXIT_SLACK 16 /* how far below that saved stack pointer the real one may be */

/* Other threads have the isolate too, to compile for it. Only one is inside its outermost entry. */
static __always_inline bool v8_runs_isolate(struct scratch *scratch, __u64 isolate)
{
	struct interp_walker *w = &scratch->walker;
	__u64 entry = read_word(w, isolate + w->layout.v8.isolate_entry_sp);

	return entry >= w->thread.live_stack && entry && entry <= scratch->sample.stack_top;
}

static long v8_try_slot(__u32 round, struct scratch **context)
{
	struct scratch *scratch = *context;
	struct interp_walker *w = &scratch->walker;
	__u64 isolate = stack_word(w, w->v8.locals + w->v8.slot);

	if (!v8_is_object(isolate + V8_TAG) || read_word(w, isolate + V8_ISOLATE_SELF) != isolate ||
	    !v8_runs_isolate(scratch, isolate)) {
		w->v8.slot += sizeof(__u64);
		return 0;
	}
	w->v8.isolate = isolate;
	memo_put(w, w->v8.process, V8_MEMO_SLOT, (__u64[]){ w->v8.slot, 0, 0 });
	return 1;
}

/*
 * Sets v->isolate if the thread is running one. That is in a thread-local variable, or under a
 * pthread key, whose value glibc keeps at the same distance from the thread pointer in every
 * thread.
 */
__noinline int v8_find_isolate(struct scratch *scratch)
{
	struct scratch *context = scratch;
	struct interp_walker *w;
	struct v8_walk *v;
	__u64 isolate, size;

	if (!scratch)
		return 0;
	w = &scratch->walker;
	v = &w->v8;
	v->isolate = 0;
	v->locals = w->thread.pointer - V8_KEY_REACH;
	size = 2ULL * V8_KEY_REACH;
	if (!w->layout.v8.isolate_has_key) {
		v->locals = find_tls_block(w, &w->layout.v8.tls);
		size = w->layout.v8.tls.size;
	}
	if (memo_get(w, v->process, V8_MEMO_SLOT)) {
		isolate = read_word(w, v->locals + w->memo[0]);
		/* A walk pauses only in generated code, which a helping thread never runs. */
		if (isolate &&
		    (scratch->sample.end == WALK_PAUSED || v8_runs_isolate(scratch, isolate)))
			v->isolate = isolate;
	} else {
		v->slot = 0;
		bpf_loop(size / sizeof(__u64), v8_try_slot, &context, 0);
		w->window_size = 0;
	}
	/* A worker's isolate may get the address of an earlier one. */
	v->owner = mix(mix(v->process, v->isolate), w->tid);
	if (v8_cache(w)->owner != v->owner) {
		v8_cache(w)->owner = v->owner;
		v8_cache(w)->shared_map = v8_cache(w)->code_map = ~0ULL;
		v8_cache(w)->builtins =
			v->isolate && w->layout.v8.isolate_builtins ?
				read_word(w, v->isolate + w->layout.v8.isolate_builtins) :
				w->bias + w->layout.v8.builtins;
	}
	v->builtins = v8_cache(w)->builtins;
	return 0;
}

/*
 * Moves to the innermost call out of V8 that lies above v->sp, and sets that to where its bridge
 * starts. @exit and @fast are frame pointers, or 0. The fast call's pc is stored at @fast_pc.
 */
__noinline int v8_follow_call(struct interp_walker *w, __u64 exit, __u64 fast, __u64 fast_pc)
{
	struct v8_walk *v;

	if (!w)
		return false;
	v = &w->v8;
	if (fast >= v->sp && (exit < v->sp || fast < exit)) {
		v->fp = fast;
		v->pc = v8_code_address(w, read_word(w, fast_pc));
		v->is_first = true;
		v->has_sp = false;
	} else if (exit >= v->sp) {
		v->fp = exit;
		v->pc = v->builtins;
		v->sp = v8_slot(w, V8_EXIT_SP) - V8_EXIT_SLACK;
		v->is_first = false;
	} else {
		return false;
	}
	v->is_exact = false;
	return true;
}

static __always_inline bool v8_follow_isolate(struct interp_walker *w)
{
	const struct v8_layout *layout = &w->layout.v8;
	__u64 isolate = w->v8.isolate;

	return isolate && v8_follow_call(w, read_word(w, isolate + layout->isolate_exit_fp),
					 read_word(w, isolate + layout->isolate_fast_fp),
					 isolate + layout->isolate_fast_pc);
}

/*
 * C++ has called the current frame, which is an entry frame or a regular expression's. On arm64,
 * the registers that it has saved lie above its record.
 */
static __always_inline bool v8_return_to_c(struct scratch *scratch, bool is_entry)
{
	struct interp_walker *w = &scratch->walker;
	struct v8_walk *v = &w->v8;
	__u64 fast = w->layout.v8.saves_fast_call ? v8_slot(w, ARCH_V8_SAVED_FAST) : 0;

	if (!end_bridge(scratch, v->fp | (ARCH_NO_TABLE_LOSES_SP ? BRIDGE_LOSES_SP : 0)))
		return false;
	v->sp = v->fp + FRAME_RECORD_SIZE;
	return (is_entry ? v8_follow_call(w, v8_slot(w, ARCH_V8_SAVED_EXIT), fast,
					  v->fp + ARCH_V8_SAVED_FAST - sizeof(__u64)) :
			   v8_follow_isolate(w)) &&
	       begin_bridge(scratch, v->sp);
}

static __always_inline void v8_start_at(struct interp_walker *w, const struct unwind_state *state)
{
	struct v8_walk *v = &w->v8;

	v->pc = state->regs.pc;
	v->sp = state->regs.r[ARCH_REG_SP];
	v->fp = state->regs.r[ARCH_REG_FP];
	if (state->saved_at[UNWIND_FP])
		v->fp = read_word(w, state->saved_at[UNWIND_FP]);
	v->is_first = true;
	v->is_exact = state->interrupted;
	v->has_sp = true;
}

/* Whether the native walk has stopped in V8's code. The thread has @has_left that, or has not. */
static __always_inline bool v8_has_stopped_inside(struct scratch *scratch, bool has_left)
{
	const struct sample *sample = &scratch->sample;
	__u64 pc = scratch->unwinder.state.regs.pc;
	struct interp_walker *w = &scratch->walker;

	if (sample->end != WALK_PAUSED && sample->end != WALK_COLD)
		return false;
	if (w->v8.isolate && !has_left)
		return true;
	/* The search is slow in other code, so a cold walk makes it only where it may succeed. */
	if (sample->end == WALK_COLD &&
	    (!has_left || (sample->state != WAIT_NONE && sample->system_call != NO_SYSTEM_CALL)))
		return false;
	/* C++ may run a regular expression without an entry frame. */
	return v8_find_code(w, pc - 1) && (!has_left || w->v8.code.kind == V8_KIND_REGEXP);
}

/* Whether the address is V8's without a doubt. No other code ever gets the memory of V8's. */
static __always_inline bool v8_is_known(struct interp_walker *w, const struct unwind_state *state)
{
	return v8_is_builtin(w, state->regs.pc) ||
	       memo_get(w, v8_key_at(w, state->regs.pc + state->interrupted), w->v8.version);
}

/* Moves to the innermost frame of V8. Returns where its bridge starts, or 0 if there is none. */
static __always_inline __u64 v8_find_first_frame(struct scratch *scratch)
{
	const struct unwind_state *state = &scratch->unwinder.state;
	struct interp_walker *w = &scratch->walker;
	bool has_left;

	w->v8.sp = w->regs.r[ARCH_REG_SP];
	if (!v8_is_known(w, state)) {
		has_left = v8_follow_isolate(w);
		if (!v8_has_stopped_inside(scratch, has_left))
			return has_left ? w->v8.sp : 0;
	}
	v8_start_at(w, state);
	return state->sp_is_lost ? w->v8.sp : w->v8.sp | BRIDGE_EXACT;
}
