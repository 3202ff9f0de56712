/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Reads the objects of V8's heap, and the slots of its frames. */
#pragma once

#include "bpf/runtime/blocks.h"
#include "bpf/runtime/memo.h"
#include "bpf/runtime/stack.h"
#include "bpf/runtime/v8/arch.h"

/* How much of an object is read: as far as any field that is needed of its type. */
#define V8_SMALL_SIZE 40 /* a function or a string */
#define V8_TYPED_SIZE 64 /* any that v8_read_as() is asked for */
#define V8_LARGE_SIZE 72

/* From a frame pointer. */
#define V8_FRAME_RETURN 8
#define V8_FRAME_MARKER (-8) /* a JavaScript frame's context, or twice another frame's type */
#define V8_FRAME_FUNCTION (-16)
#define V8_FRAME_BYTECODE (-32) /* unless the function is optimized */
#define V8_FRAME_OFFSET (-40)	/* in that bytecode, if it is interpreted */

/* Each kind of memo mixes its own constant into the key. */
enum v8_memo {
	V8_MEMO_SLOT,
	V8_MEMO_FUNCTION,
	V8_MEMO_SITE,
	V8_MEMO_BYTECODE,
	V8_MEMO_INLINED,
};

static __always_inline struct v8_cache *v8_cache(struct interp_walker *w)
{
	return within_reach(&w->v8_cache);
}

static __always_inline __u64 v8_key(struct interp_walker *w, enum v8_memo memo, __u64 value)
{
	return mix(w->v8.owner + ((__u64)memo << 56), value);
}

/* A field of the object that v8_read() has read last. */
#define v8_field(type, w, offset) field(type, (w)->object, offset)

static __always_inline __u64 v8_word(struct interp_walker *w, __u64 object, __u64 offset)
{
	return read_word(w, object - V8_TAG + offset);
}

/*
 * Copies the start of @object to w->object. While the collector moves an object, the old copy has
 * the new address in place of its map, and without a tag.
 */
__noinline int v8_read(struct interp_walker *w, __u64 object, __u64 size)
{
	const __u64 *words;

	if (!w || !v8_is_object(object))
		return false;
	words = read_clustered(w, object - V8_TAG, size);
	if (!words)
		return false;
	if (!v8_is_object(words[0]))
		return v8_is_object(words[0] + V8_TAG) && read_object(w->object, words[0], size);
	for (__u32 i = 0; i < V8_LARGE_SIZE / sizeof(__u64); i++)
		w->object[i] = words[i];
	return true;
}

/* Returns the instance type of that object. The maps that matter here are never freed. */
__noinline int v8_type(struct interp_walker *w)
{
	struct v8_known_map *known;
	__u64 key;

	if (!w)
		return V8_NOT_STRING;
	key = mix(w->v8.owner, w->object[0]);
	known = &v8_cache(w)->maps[key >> (64 - V8_TYPE_CACHE_BITS)];
	if (known->key == key)
		return known->type;
	if (bpf_probe_read_user(&w->word, sizeof(w->word),
				(void *)(w->object[0] - V8_TAG + V8_MAP_TYPE)))
		return V8_NOT_STRING;
	*known = (struct v8_known_map){ key, (__u16)w->word };
	return known->type;
}

static __always_inline bool v8_read_as(struct interp_walker *w, __u64 object, __u16 type)
{
	return v8_read(w, object, V8_TYPED_SIZE) && v8_type(w) == type;
}

static __always_inline __u64 v8_slot(struct interp_walker *w, __s64 offset)
{
	return frame_slot(w, w->v8.fp + offset);
}

static __always_inline __u64 v8_code_address(struct interp_walker *w, __u64 return_address)
{
	return arch_code_address(return_address, w->v8.address_bits);
}

/* An isolate may run a copy of the builtins that lies near its other code. */
static __always_inline bool v8_is_builtin(struct interp_walker *w, __u64 pc)
{
	const struct v8_layout *layout = &w->layout.v8;

	return pc - w->v8.builtins < layout->builtins_size ||
	       pc - (w->bias + layout->builtins) < layout->builtins_size;
}
