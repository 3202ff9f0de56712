/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Walks the JavaScript frames of a thread. They share its native stack and are linked by frame
 * pointers. Each run of them is a bridge for the native walk (see bpf/unwind/bridge.h).
 *
 * The innermost code may have no frame, or half of one. The frame pointer then is its caller's,
 * which says what function that is, but not where in it: that takes the return address.
 */
#pragma once

#include "bpf/runtime/v8/bridges.h"

#define V8_ENTRY_FRAME 1
#define V8_CONSTRUCT_ENTRY_FRAME 2
#define V8_JS_FRAME (-1)

#define V8_FIRST_JUMP_END 5
#define V8_MAX_PUSHED 16 /* words, by a stub without a frame */

#define V8_MAX_IN_VAIN (2ULL * V8_MAX_CODE_SIZE) /* bounds the time that a sample takes */

/* Each frame takes a round, and so do the stubs between two of them. */
#define V8_ROUNDS_PER_FRAME 8
#define V8_INLINED_PER_ROUND 8 /* a round costs as much as a call that has a memo */

static __always_inline bool v8_step(struct interp_walker *w)
{
	struct v8_walk *v = &w->v8;

	v->sp = v->fp + FRAME_RECORD_SIZE;
	v->pc = v8_code_address(w, v8_slot(w, V8_FRAME_RETURN));
	v->fp = v8_slot(w, 0);
	v->is_first = v->is_exact = false;
	v->live_offset = 0;
	v->phase = V8_AT_FRAME;
	return true;
}

static __always_inline bool v8_add_frame(struct scratch *scratch, __u64 position)
{
	scratch->walker.v8.is_in_wasm = false;
	return add_frame(scratch, v8_script_offset(position));
}

/* Whether the frame is that of the optimized code which has been found. Sets w->code_id for it. */
static __always_inline bool v8_owns_frame(struct interp_walker *w)
{
	__u64 position = w->v8.position;

	if (!v8_name_inlined(w, 0))
		w->code_id = 0;
	w->v8.position = position;
	return w->v8.fp + V8_FRAME_FUNCTION >= w->v8.sp && v8_identify_frame(w) &&
	       code_id(w->v8.function.key, globals.code_epoch) == w->code_id;
}

static __always_inline bool v8_walk_inlined(struct scratch *scratch)
{
	struct interp_walker *w = &scratch->walker;

	if (w->v8.position == V8_SOMEWHERE && !add_item(scratch, ITEM_MISSING, 0, 0))
		return false;
#pragma nounroll
	for (__u32 i = 0; i < V8_INLINED_PER_ROUND; i++) {
		__u64 position = w->v8.position;

		if (!v8_name_inlined(w, v8_inlining(position)) || !v8_add_frame(scratch, position))
			return false;
		if (!v8_inlining(position))
			return v8_step(w);
	}
	return true;
}

/*
 * Returns the next place that may have the return address of code without a frame: a register, and
 * then each word of the stack. Only a stub may have pushed more than the frame pointer since it was
 * called. Beyond that lie the caller's slots, which may hold stale addresses. Returns 0 at the end.
 */
static __always_inline __u64 v8_next_return(struct scratch *scratch)
{
	struct interp_walker *w = &scratch->walker;
	struct v8_walk *v = &w->v8;
	bool is_in_register = v->return_register != UNWIND_NO_REG;
	__u64 index = v->nr_sought++ - is_in_register, slot = v->sp + index * sizeof(__u64);
	__u64 nr_words = V8_MAX_PUSHED;

	if (is_in_register && v->nr_sought == 1)
		return scratch->unwinder.state.regs.r[v->return_register % 32] ?: 1;
	if (v->leaf)
		nr_words = is_in_register ? 0 : FRAME_RECORD_SIZE / sizeof(__u64);
	if (!v->has_sp || slot >= v->fp || index >= nr_words)
		return 0;
	return stack_word(w, slot) ?: 1;
}

/*
 * Takes the next such address if it is in the code of the frame's function. If none is, the leaf is
 * left out, since inlined calls may lie between.
 */
static __always_inline void v8_seek_return(struct scratch *scratch)
{
	__u64 address = v8_next_return(scratch);
	struct interp_walker *w = &scratch->walker;
	struct v8_walk *v = &w->v8;
	enum v8_site site;

	v->is_exact = false;
	v->pc = address ? v8_code_address(w, address) : v->builtins;
	if (!address)
		v->leaf = 0;
	if (!v8_is_builtin(w, v->pc)) {
		if (!(__u32)v->pc || !(v->pc >> 16) ||
		    !arch_v8_ends_in_call(read_word(w, v->pc - sizeof(__u64))))
			return;
		site = v8_find_site(w);
		if (site != V8_BASELINE && (site != V8_OPTIMIZED || !v8_owns_frame(w)))
			return;
	}
	v->is_first = false;
	v->phase = V8_AT_FRAME;
}

static __always_inline void v8_start_seeking(struct scratch *scratch)
{
	const __u64 *r = scratch->unwinder.state.regs.r;
	struct interp_walker *w = &scratch->walker;
	struct v8_walk *v = &w->v8;

	if (v->is_exact && r[ARCH_V8_BYTECODE] == v8_slot(w, V8_FRAME_BYTECODE))
		v->live_offset = r[ARCH_V8_OFFSET];
	v->return_register = UNWIND_NO_REG;
	if (v->is_exact && (v->leaf || ARCH_REG_LR != UNWIND_NO_REG))
		v->return_register = arch_v8_return_register(read_word(w, v->pc));
	v->nr_sought = 0;
	v->phase = V8_SEEKING;
}

/*
 * The code starts with a jump to its prologue. Until that has run, and after the epilogue, the
 * frame is the caller's: a builtin's can be stepped over just the same, and that of C++ leads
 * nowhere.
 */
static __always_inline bool v8_walk_regexp(struct scratch *scratch)
{
	struct interp_walker *w = &scratch->walker;
	struct v8_walk *v = &w->v8;
	bool has_frame = !v->is_exact || (v->pc - v->code.start >= V8_FIRST_JUMP_END &&
					  !arch_v8_moves_frame(read_word(w, v->pc)));

	if (!v8_name_mark(w, V8_CODE_REGEXP) || !v8_add_frame(scratch, 0))
		return false;
	if (has_frame && !v8_is_builtin(w, v8_code_address(w, v8_slot(w, V8_FRAME_RETURN))))
		return v8_return_to_c(scratch, false);
	return v8_step(w);
}

/* WebAssembly has no Code objects. A run of its frames is one mark. */
static __always_inline bool v8_walk_wasm(struct scratch *scratch, __s64 type)
{
	struct interp_walker *w = &scratch->walker;

	if (type == w->layout.v8.wasm_frame && !w->v8.is_in_wasm) {
		if (!v8_name_mark(w, V8_CODE_WASM) || !v8_add_frame(scratch, 0))
			return false;
		w->v8.is_in_wasm = true;
	}
	return v8_step(w);
}

static __always_inline bool v8_walk_function(struct scratch *scratch, enum v8_site site)
{
	struct interp_walker *w = &scratch->walker;
	struct v8_walk *v = &w->v8;

	/* The function may be swapped out. Its code shows that the frame is V8's. */
	if (!v8_identify_frame(w))
		return site != V8_UNKNOWN && !v->is_first &&
		       add_item(scratch, ITEM_MISSING, 0, 0) && v8_step(w);
	if (v->is_first && (v->function.has_script || v->leaf)) {
		v8_start_seeking(scratch);
		return true;
	}
	/* The collector is moving the code, which may have inlined calls. */
	if (site == V8_UNKNOWN && !v->is_first && !add_item(scratch, ITEM_MISSING, 0, 0))
		return false;
	if (settings.lines)
		v8_find_interpreted_position(w);
	return v8_name_function(w) && v8_add_frame(scratch, v->position) &&
	       (v->function.has_script || add_item(scratch, ITEM_CALLEE, v->pc, 0)) && v8_step(w);
}

static __always_inline bool v8_walk_frame(struct scratch *scratch)
{
	struct interp_walker *w = &scratch->walker;
	const struct v8_layout *layout = &w->layout.v8;
	struct v8_walk *v = &w->v8;
	__u64 marker, size = v->fp - v->sp;
	enum v8_site site;
	bool is_whole;
	__s64 type;

	if (v->fp < v->sp || v->fp % sizeof(__u64))
		return false;
	if (v->leaf && !v->is_first) {
		w->code_id = v->leaf;
		v->leaf = 0;
		if (!v8_add_frame(scratch, 0))
			return false;
	}
	marker = v8_slot(w, V8_FRAME_MARKER);
	type = marker & V8_TAG ? V8_JS_FRAME : (__s64)(marker >> 1);
	is_whole = !v->is_first || size >= (type == V8_JS_FRAME ? 2 : 1) * sizeof(__u64);
	if (is_whole && type >= layout->wasm_frame && type < layout->interpreted_frame)
		return v8_walk_wasm(scratch, type);

	site = v8_find_site(w);
	if (site == V8_REGEXP)
		return v8_walk_regexp(scratch);
	if (site == V8_OPTIMIZED) {
		if (!v->is_exact || v8_owns_frame(w)) {
			v->phase = V8_IN_INLINED;
			return true;
		}
		v->leaf = w->code_id;
	}
	if (!is_whole)
		return v8_step(w);
	if (site == V8_BASELINE)
		return v8_add_frame(scratch, v->position) && v8_step(w);
	if (type == V8_JS_FRAME)
		return v8_walk_function(scratch, site);
	if (site == V8_UNKNOWN && !v->is_first)
		return false;
	if (type == V8_ENTRY_FRAME || type == V8_CONSTRUCT_ENTRY_FRAME)
		return v8_return_to_c(scratch, true);
	return v8_step(w);
}

static long v8_walk_round(__u32 round, struct scratch **context)
{
	struct scratch *scratch = *context;
	const struct v8_walk *v = &scratch->walker.v8;

	if (v->searched_in_vain > V8_MAX_IN_VAIN)
		return 1;
	if (v->phase == V8_SEEKING) {
		v8_seek_return(scratch);
		return 0;
	}
	if (v->phase == V8_AT_FRAME && !v8_walk_frame(scratch))
		return 1;
	return v->phase == V8_IN_INLINED && !v8_walk_inlined(scratch);
}

/* A walk that fails leaves its bridge without an end, and so the stack is truncated there. */
static __always_inline bool v8_walk_thread(struct scratch *scratch)
{
	const struct unwind_state *state = &scratch->unwinder.state;
	const struct image_id *image = &scratch->sample.image;
	struct interp_walker *w = &scratch->walker;
	struct v8_walk *v = &w->v8;
	__u64 start;

	if (scratch->sample.end == WALK_ENTRY)
		return true;
	v->process = mix(mix(mix(w->bias, w->pid), image->start_time), image->exec_count);
	v->address_bits = state->initial_sp | state->far_bits;
	v->leaf = v->live_offset = v->function.fp = v->position = v->code.header = 0;
	v->script.pointer = V8_NO_SCRIPT;
	v->searched_in_vain = 0;
	v->version = mix(v->process, globals.code_epoch);
	v->is_in_wasm = false;
	v->phase = V8_AT_FRAME;
	forget_blocks(w);
	v8_find_isolate(scratch);
	start = v8_find_first_frame(scratch);
	if (start && begin_bridge(scratch, start))
		bpf_loop(V8_ROUNDS_PER_FRAME * (settings.max_depth + 1) + V8_MAX_PUSHED,
			 v8_walk_round, &scratch, 0);
	return true;
}
