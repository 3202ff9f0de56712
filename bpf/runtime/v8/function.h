/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Identifies and names a function, which to V8 is a SharedFunctionInfo.
 *
 * The collector moves these objects and reuses their memory, so an address identifies nothing. But
 * an isolate numbers its scripts, and a script its functions. Every sample reads those two numbers.
 */
#pragma once

#include "bpf/runtime/v8/text.h"

#define V8_SHARED_DATA 8
#define V8_DEBUG_INFO_SCRIPT 24
#define V8_NO_SCRIPT (~0ULL)

/* A ScopeInfo has a word for the name of each local and then one for its place. */
#define V8_SCOPE_NR_LOCALS 24
#define V8_MAX_NAMED_LOCALS 75 /* from this many on, one table has the names */

/* Its flags. Each V8_HAS_ announces further words. */
#define V8_SCOPE_TYPE 15
#define V8_HAS_CLASS_VARIABLE (1 << 10)
#define V8_HAS_NAME (3 << 12)
#define V8_HAS_INFERRED_NAME (1 << 14)
#define v8_function_kind(flags) ((flags) >> 17 & 31)

/* Fills in v->script, which the next function of the same walk may share. */
__noinline int v8_read_script(struct interp_walker *w, __u64 pointer)
{
	const struct v8_layout *layout;
	struct v8_walk *v;

	if (!w)
		return false;
	layout = &w->layout.v8;
	v = &w->v8;
	v->script.pointer = V8_NO_SCRIPT;
	v->script.object = pointer;
	if (!v8_read(w, pointer, V8_LARGE_SIZE))
		return false;
	if (v8_type(w) == layout->debug_info_type) {
		v->script.object = v8_field(__u64, w, V8_DEBUG_INFO_SCRIPT);
		if (!v8_read(w, v->script.object, V8_LARGE_SIZE))
			return false;
	}
	if (v8_type(w) != layout->script_type)
		return false;
	v->script.pointer = pointer;
	v->script.name = v8_field(__u64, w, V8_SCRIPT_NAME);
	v->script.id = v8_smi(v8_field(__u64, w, V8_SCRIPT_ID));
	return true;
}

static __always_inline void v8_take_function(struct interp_walker *w, const void *shared)
{
	const struct v8_layout *layout = &w->layout.v8;
	__u64 builtin = field(__u64, shared, layout->shared_builtin);
	__u64 number = field(__u32, shared, layout->shared_literal_id);
	__u64 script = field(__u64, shared, layout->shared_script);
	struct v8_walk *v = &w->v8;

	v->function.data = field(__u64, shared, V8_SHARED_DATA);
	v->function.name = field(__u64, shared, layout->shared_name);
	v->function.has_script = script == v->script.pointer || v8_read_script(w, script);
	v->function.key = v8_key(w, V8_MEMO_FUNCTION,
				 v->function.has_script ? (__u64)v->script.id << 32 | number :
							  mix(builtin, v->function.name));
}

/* Fills in v->function. Returns false if @shared is no function. */
__noinline int v8_identify(struct interp_walker *w, __u64 shared)
{
	if (!w)
		return false;
	w->v8.function.fp = 0;
	if (!v8_read_as(w, shared, w->layout.v8.shared_type))
		return false;
	v8_cache(w)->shared_map = w->object[0];
	v8_take_function(w, w->object);
	return true;
}

/*
 * Nearly every frame comes here, and a call costs as much as a read from a block. So this makes
 * none if the map is the one that the last function had. Moving a closure leaves its other fields
 * alone.
 */
__noinline int v8_read_frame_function(struct interp_walker *w)
{
	const __u64 *words;
	__u64 shared;

	if (!w || !(v8_slot(w, V8_FRAME_MARKER) & V8_TAG))
		return false;
	words = read_clustered(w, v8_slot(w, V8_FRAME_FUNCTION) - V8_TAG, V8_SMALL_SIZE);
	if (!words)
		return false;
	shared = field(__u64, words, w->layout.v8.function_shared);
	words = read_clustered(w, shared - V8_TAG, V8_TYPED_SIZE);
	if (words && words[0] == v8_cache(w)->shared_map)
		v8_take_function(w, words);
	else if (!v8_identify(w, shared))
		return false;
	w->v8.function.fp = w->v8.fp;
	return true;
}

/* Fills in v->function for the current frame. */
static __always_inline bool v8_identify_frame(struct interp_walker *w)
{
	return w->v8.function.fp == w->v8.fp || v8_read_frame_function(w);
}

/* Adds the name in the ScopeInfo that has just been read, and notes where the function lies. */
static __always_inline void v8_describe_scope(struct interp_walker *w, __u64 scope)
{
	const struct v8_layout *layout = &w->layout.v8;
	__u32 flags = v8_field(__u32, w, layout->scope_flags);
	__u64 count = (__u32)v8_smi(v8_field(__u64, w, V8_SCOPE_NR_LOCALS));
	__u64 words = count + (count < V8_MAX_NAMED_LOCALS ? count : 1), at;
	bool is_named = false;

	words += layout->has_module_word && (flags & V8_SCOPE_TYPE) == layout->module_scope;
	words += !!(flags & V8_HAS_CLASS_VARIABLE);
	at = layout->scope_locals + words * sizeof(__u64);
	if (flags & V8_HAS_NAME) {
		is_named = v8_add_text(w, CODE_NAME, v8_word(w, scope, at));
		at += 2 * sizeof(__u64);
	}
	if (flags & V8_HAS_INFERRED_NAME) {
		if (!is_named)
			v8_add_text(w, CODE_NAME, v8_word(w, scope, at));
		at += sizeof(__u64);
	}
	at = layout->scope_position ?: at;
	w->v8.source.kind = v8_function_kind(flags);
	w->v8.source.start = v8_smi(v8_word(w, scope, at));
	w->v8.source.end = v8_smi(v8_word(w, scope, at + sizeof(__u64)));
}

/* Code that is evaluated has no name of its own, but may give itself one. */
static __always_inline void v8_describe_script(struct interp_walker *w)
{
	struct v8_walk *v = &w->v8;
	__u32 type;

	if (!v8_add_text(w, CODE_FILE, v->script.name))
		v8_add_text(w, CODE_FILE, v8_word(w, v->script.object, w->layout.v8.script_url));
	v->source.key = mix(v->owner, v->script.id);
	v->source.script = v->script.object;
	v->source.script_id = v->script.id;
	v->source.line_offset = v8_smi(v8_word(w, v->script.object, V8_SCRIPT_LINE_OFFSET));
	v->source.length = v->source.external = v->source.width = 0;
	if (v8_read(w, v8_word(w, v->script.object, V8_SCRIPT_SOURCE), V8_SMALL_SIZE)) {
		type = v8_type(w);
		v->source.length = v8_field(__u32, w, V8_STRING_LENGTH);
		v->source.width = v8_character_width(type);
		if (v8_representation(type) == V8_EXTERNAL)
			v->source.external = v8_field(__u64, w, V8_STRING_REST) - w->bias;
	}
	__builtin_memcpy(note_end(w), &v->source, sizeof(v->source));
	w->note.sizes[CODE_LINES] = sizeof(v->source);
}

/* Sets w->code_id for v->function. */
__noinline int v8_name_function(struct interp_walker *w)
{
	struct v8_walk *v;

	if (!w)
		return false;
	v = &w->v8;
	if (set_code(w, v->function.key, 0))
		return true;
	if (!v->function.has_script) {
		w->note.flags = V8_CODE_BUILTIN;
		v8_add_text(w, CODE_NAME, v->function.name);
		return send_note(w);
	}
	/* A script's function that has run has a scope, unless it is WebAssembly's. */
	if (v8_read_as(w, v->function.name, w->layout.v8.scope_type)) {
		w->note.flags = settings.lines ? V8_CODE_WANTS_LINES : 0;
		v8_describe_scope(w, v->function.name);
		v8_describe_script(w);
	} else {
		w->note.flags = V8_CODE_BUILTIN;
	}
	return send_note(w);
}

/* Sets w->code_id for a frame that only says what kind of code runs. */
__noinline int v8_name_mark(struct interp_walker *w, __u32 flag)
{
	if (!w)
		return false;
	if (set_code(w, mix(RUNTIME_v8, flag), 0))
		return true;
	w->note.flags = flag;
	return send_note(w);
}
