/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Finds what runs at the current frame's pc: which tier of code, where in the source, and inside
 * which inlined calls.
 */
#pragma once

#include "bpf/runtime/v8/maglev.h"

#define V8_WRAPPED_SHARED 8

/* The memos of so many inlined calls lie side by side, and so do those of nearby addresses. */
#define V8_CALLS_IN_A_ROW 64
#define V8_SITE_GROUP 4096
#define V8_SITE_SPACING 16

struct v8_inlined_call {
	__u64 position; /* of the call */
	__s32 literal;	/* the callee, or -1 if the function has inlined itself */
};

/* A position that stands for inlined calls which are not known. */
#define V8_SOMEWHERE 1

/* @pc is a return address, or one more than the address of an interrupted instruction. */
static __always_inline __u64 v8_key_at(struct interp_walker *w, __u64 pc)
{
	return memo_neighbor(v8_key(w, V8_MEMO_SITE, pc / V8_SITE_GROUP),
			     pc % V8_SITE_GROUP / V8_SITE_SPACING) +
	       pc % V8_SITE_SPACING;
}

static __always_inline __u64 v8_site_key(struct interp_walker *w)
{
	return v8_key_at(w, w->v8.pc + w->v8.is_exact);
}

/* Inside the instruction that runs, which for a caller is the one before pc. */
static __always_inline __u64 v8_site_address(struct interp_walker *w)
{
	return w->v8.pc - !w->v8.is_exact;
}

/* What a frame of baseline code has in common with every other frame of that code. */
static __always_inline __u64 v8_baseline_stamp(struct interp_walker *w)
{
	return mix(w->v8.function.key, v8_slot(w, V8_FRAME_BYTECODE));
}

/*
 * TurboFan puts its slow paths after all the code that has a position, so they would seem to be in
 * the last inlined call. Only a call is sure to have a position of its own.
 */
static __always_inline bool v8_find_turbofan_position(struct interp_walker *w, __u32 offset)
{
	struct v8_walk *v = &w->v8;

	if (!v->is_exact)
		offset = v8_undo_deoptimization(w, offset + 1) - 1;
	if (offset >= v->code.size || !v8_find_position(w, v->code.positions, offset))
		return false;
	if (v->is_exact && v->table.offset <= offset && v8_inlining(v->position))
		v->position = 0;
	return true;
}

static __always_inline bool v8_find_maglev_position(struct interp_walker *w, __u32 offset)
{
	struct v8_walk *v = &w->v8;

	if (!v8_find_exit(w, offset))
		return false;
	if (v->near.before.distance)
		v->position = v8_translated(v->near.before.exit, v->translation.depth);
	else
		v8_find_translated_position(w, v->near.before.exit, v->translation.depth);
	return true;
}

static __always_inline void v8_find_optimized_position(struct interp_walker *w, __u32 offset)
{
	bool has_inlined = v8_word(w, w->v8.code.data, V8_DEOPT_NR_INLINED), is_found;

	if (!has_inlined && !settings.lines)
		return;
	is_found = v8_is_maglev(w) ? v8_find_maglev_position(w, offset) :
				     v8_find_turbofan_position(w, offset);
	if (!is_found && has_inlined && !w->v8.is_exact)
		w->v8.position = V8_SOMEWHERE;
}

static __always_inline enum v8_site v8_learn_site(struct interp_walker *w)
{
	struct v8_walk *v = &w->v8;
	__s64 offset;

	v->position = 0;
	if (!v8_find_code(w, v8_site_address(w)))
		return V8_UNKNOWN;
	offset = v8_site_address(w) - v->code.start;
	if (v->code.kind == V8_KIND_REGEXP)
		return V8_REGEXP;
	if (v8_read_optimization(w)) {
		v8_find_optimized_position(w, offset);
		memo_put(w, v8_site_key(w), w->v8.version,
			 (__u64[]){ v->code.header, v->optimization, v->position });
		return V8_OPTIMIZED;
	}
	if (v->code.kind != w->layout.v8.baseline_kind || !v8_identify_frame(w) ||
	    v->function.data != v->code.object || !v8_name_function(w))
		return V8_STUB;
	if (settings.lines)
		v8_find_baseline_position(w, v8_slot(w, V8_FRAME_BYTECODE), offset);
	memo_put(w, v8_site_key(w), w->v8.version,
		 (__u64[]){ 0, v8_baseline_stamp(w), v->position });
	return V8_BASELINE;
}

/* @header and @optimization are from the memo of optimized code, if there is one, or else 0. */
__noinline int v8_check_site(struct interp_walker *w, __u64 header, __u64 optimization)
{
	if (!w)
		return V8_UNKNOWN;
	/* A function that calls itself is checked once. */
	if (header && header == w->v8.code.header && optimization == w->v8.optimization &&
	    v8_code_has(w, v8_site_address(w)))
		return V8_OPTIMIZED;
	if (header && (v8_reread_code(w, header) || v8_read_code(w, header)) &&
	    v8_code_has(w, v8_site_address(w)) && v8_read_optimization(w) &&
	    optimization == w->v8.optimization)
		return V8_OPTIMIZED;
	return v8_learn_site(w);
}

/*
 * For a function's code, this sets v->position. Baseline code counts only if the frame is its own,
 * and then gets w->code_id too. Code is freed without a sign, so a memo is checked against the
 * heap.
 */
static __always_inline enum v8_site v8_find_site(struct interp_walker *w)
{
	if (v8_is_builtin(w, w->v8.pc))
		return V8_STUB;
	if (!memo_get(w, v8_site_key(w), w->v8.version))
		return v8_check_site(w, 0, 0);
	w->v8.position = w->memo[2];
	if (w->memo[0] || !v8_identify_frame(w) || w->memo[1] != v8_baseline_stamp(w))
		return v8_check_site(w, w->memo[0], w->memo[1]);
	w->code_id = code_id(w->v8.function.key, globals.code_epoch);
	return V8_BASELINE;
}

/* Returns the function of an inlined call, or for 0 of the code itself. Sets v->position. */
static __always_inline __u64 v8_find_inlined(struct interp_walker *w, __u32 inlining)
{
	struct v8_inlined_call *call = (void *)w->object;
	__u64 calls, shared;

	if (inlining & V8_TRANSLATED) {
		if (!v8_translate(w, v8_exit_of(inlining)))
			return 0;
		v8_find_translated_position(w, v8_exit_of(inlining), v8_depth_of(inlining) - 1);
		return v8_literal(w, w->v8.translation.frames[v8_depth_of(inlining)].literal);
	}
	*call = (struct v8_inlined_call){ 0, -1 };
	if (inlining) {
		calls = v8_deopt_word(w, V8_DEOPT_INLINED);
		if (inlining * sizeof(*call) > (__u32)v8_smi(v8_word(w, calls, V8_ARRAY_LENGTH)) ||
		    !read_object(call,
				 calls - V8_TAG + V8_ARRAY_DATA + (inlining - 1) * sizeof(*call),
				 sizeof(*call)))
			return 0;
	}
	w->v8.position = call->position;
	if (call->literal >= 0)
		return v8_literal(w, call->literal);
	shared = v8_deopt_word(w, V8_DEOPT_FUNCTION);
	return w->layout.v8.wraps_shared ? v8_word(w, shared, V8_WRAPPED_SHARED) : shared;
}

static __always_inline __u64 v8_inlined_key(struct interp_walker *w, __u32 inlining)
{
	__u64 row = (__u64)w->v8.optimization << 32 | inlining / V8_CALLS_IN_A_ROW;

	return memo_neighbor(v8_key(w, V8_MEMO_INLINED, row), inlining % V8_CALLS_IN_A_ROW);
}

__noinline int v8_learn_inlined(struct interp_walker *w, __u32 inlining)
{
	if (!w || !v8_identify(w, v8_find_inlined(w, inlining)) || !v8_name_function(w))
		return false;
	memo_put(w, v8_inlined_key(w, inlining), w->v8.version,
		 (__u64[]){ w->code_id, w->v8.position, 0 });
	return true;
}

/* Sets w->code_id and v->position for a call in the code that v8_find_site() has found. */
static __always_inline bool v8_name_inlined(struct interp_walker *w, __u32 inlining)
{
	if (!memo_get(w, v8_inlined_key(w, inlining), w->v8.version))
		return v8_learn_inlined(w, inlining);
	w->code_id = w->memo[0];
	w->v8.position = w->memo[1];
	return true;
}

/* Sets v->position for the frame's function, which is 0 unless that is being interpreted. */
__noinline int v8_find_interpreted_position(struct interp_walker *w)
{
	__u64 bytecode, slot, key;
	__s64 offset;

	if (!w)
		return 0;
	w->v8.position = 0;
	bytecode = v8_slot(w, V8_FRAME_BYTECODE);
	slot = v8_slot(w, V8_FRAME_OFFSET);
	if (!w->v8.function.has_script || (__u32)slot)
		return 0;
	offset = (w->v8.live_offset ?: slot >> 32) + V8_TAG - w->layout.v8.bytecode_data;
	key = mix(v8_key(w, V8_MEMO_BYTECODE, offset), w->v8.function.key);
	if (memo_get(w, key, bytecode))
		w->v8.position = w->memo[0];
	else if (v8_find_bytecode_position(w, bytecode, offset))
		memo_put(w, key, bytecode, (__u64[]){ w->v8.position, 0, 0 });
	return 0;
}
