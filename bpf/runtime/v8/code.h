/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Finds the Code object for an address. The code that a function would run now is no guide, since
 * a frame may still run an earlier one. So this searches backwards for the instructions' header.
 */
#pragma once

#include "bpf/runtime/v8/object.h"

#define V8_CODE_ALIGNMENT 16
#define V8_MAX_CODE_SIZE (1 << 20)
#define V8_HEADERS_PER_ROUND (V8_TABLE_SIZE / V8_CODE_ALIGNMENT)

/* Where the instructions are an object of their own, it and the Code point to each other. */
#define V8_STREAM_CODE 8
#define V8_CODE_STREAM 32
#define V8_CODE_START 40

#define V8_CODE_KIND 15 /* of its flags */
#define V8_KIND_REGEXP 3

/*
 * Fills in v->code from the words of its Code object, if that belongs to its header. When the
 * collector has moved the instructions, a frame learns of that before the Code does.
 */
static __always_inline bool v8_take_code(struct interp_walker *w, const void *code)
{
	const struct v8_layout *layout = &w->layout.v8;
	__u64 stream = field(__u64, code, V8_CODE_STREAM);
	struct v8_walk *v = &w->v8;

	if (layout->code_header)
		v->code.start = v->code.header - V8_TAG + layout->code_header;
	else if (stream == v->code.header || v8_word(w, stream, 0) + V8_TAG == v->code.header)
		v->code.start = v->code.header + field(__u64, code, V8_CODE_START) - stream;
	else
		return false;
	v->code.size = field(__u32, code, layout->code_size);
	v->code.kind = field(__u32, code, layout->code_flags) & V8_CODE_KIND;
	v->code.data = field(__u64, code, layout->code_data);
	v->code.positions = field(__u64, code, layout->code_positions);
	return true;
}

/* Moves to the code of @header, and finds its Code object. */
static __always_inline void v8_start_code(struct interp_walker *w, __u64 header)
{
	struct v8_walk *v = &w->v8;
	const __u64 *word;

	v->code.header = v->code.object = header;
	v->code.size = 0;
	v->optimization = ~0U;
	if (!w->layout.v8.code_header) {
		word = read_clustered(w, header - V8_TAG + V8_STREAM_CODE, sizeof(*word));
		v->code.object = word ? *word : 0;
	}
}

/* Fills in v->code. Returns false if @header is none. */
__noinline int v8_read_code(struct interp_walker *w, __u64 header)
{
	if (!w)
		return false;
	v8_start_code(w, header);
	if (!v8_read_as(w, w->v8.code.object, w->layout.v8.code_type))
		return false;
	v8_cache(w)->code_map = w->object[0];
	return v8_take_code(w, w->object);
}

/* The same without a call. It also fails for the first code, and for one that is being moved. */
static __always_inline bool v8_reread_code(struct interp_walker *w, __u64 header)
{
	const __u64 *words;

	v8_start_code(w, header);
	words = read_clustered(w, w->v8.code.object - V8_TAG, V8_TYPED_SIZE);
	return words && words[0] == v8_cache(w)->code_map && v8_take_code(w, words);
}

/* A header starts with two pointers. Returns whether the next @scan has such a pair. */
__noinline int v8_scan_headers(struct interp_walker *w)
{
	const __u64 *words;
	__u64 scan;

	if (!w)
		return false;
	scan = w->v8.scan;
#pragma nounroll
	for (__u32 i = 0; i < V8_HEADERS_PER_ROUND && scan >= w->v8.scan_floor; i++) {
		words = &w->v8.table.words[(scan & (V8_TABLE_SIZE - V8_CODE_ALIGNMENT)) /
					   sizeof(__u64)];
		w->v8.scan = scan -= V8_CODE_ALIGNMENT;
		if (v8_is_object(words[0] | words[1]) && words[0] & words[1] & V8_TAG)
			return true;
	}
	return false;
}

static long v8_scan_for_code(__u32 round, struct interp_walker **context)
{
	struct interp_walker *w = *context;
	struct v8_walk *v = &w->v8;

	if (v->scan < v->scan_floor) {
		v->scan_floor = v->scan & -V8_TABLE_SIZE;
		if (bpf_probe_read_user(v->table.words, V8_TABLE_SIZE, (void *)v->scan_floor))
			return 1;
	}
	return v8_scan_headers(w) && v8_read_code(w, v->scan + V8_CODE_ALIGNMENT + V8_TAG);
}

static __always_inline bool v8_code_has(struct interp_walker *w, __u64 address)
{
	return address - w->v8.code.start < w->v8.code.size;
}

/* Fills in v->code for the instruction that has a byte at @address. */
__noinline int v8_find_code(struct interp_walker *w, __u64 address)
{
	struct interp_walker *context = w;

	if (!w)
		return false;
	w->v8.scan = address & -V8_CODE_ALIGNMENT;
	w->v8.scan_floor = ~0ULL;
	w->v8.code.size = 0;
	bpf_loop(V8_MAX_CODE_SIZE / V8_TABLE_SIZE, v8_scan_for_code, &context, 0);
	if (v8_code_has(w, address))
		return true;
	w->v8.searched_in_vain += address - w->v8.scan;
	return false;
}
