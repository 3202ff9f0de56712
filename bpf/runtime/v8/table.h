/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Reads V8's packed tables, which lead from an offset in code to a place in the source.
 *
 * That place is a SourcePosition. It has an offset in the script and, in optimized code, the number
 * of the inlined call that it is in. Both are stored plus one, so that 0 stands for none.
 */
#pragma once

#include "bpf/runtime/v8/object.h"

#define V8_INLINING_SHIFT 31
#define v8_script_offset(position) ((__u32)((position) >> 1 & 0x3fffffff))
#define v8_inlining(position) ((__u32)((position) >> V8_INLINING_SHIFT))

#define V8_MAX_TABLE_ROUNDS 8192
#define V8_ENTRIES_PER_ROUND 8

#define V8_WIDE 0 /* the two bytecodes that widen the operands of the next */
#define V8_EXTRA_WIDE 1

static __always_inline void v8_open_bytes(struct interp_walker *w, __u64 address, __u64 size)
{
	w->v8.table.at = address;
	w->v8.table.end = address + size;
	w->v8.table.start = 0;
	w->v8.table.has_failed = false;
}

/* Opens a ByteArray. A table that V8 has not made is a Smi or an oddball, which has no length. */
static __always_inline bool v8_open_array(struct interp_walker *w, __u64 array)
{
	__u64 length = v8_word(w, array, V8_ARRAY_LENGTH);

	v8_open_bytes(w, array - V8_TAG + V8_ARRAY_DATA, v8_smi(length));
	return v8_is_object(array) && !(__u32)length && v8_smi(length) > 0 && !(length >> 60);
}

static __always_inline bool v8_has_bytes(struct interp_walker *w)
{
	return w->v8.table.at < w->v8.table.end;
}

/* Puts the next eight bytes in w->word. Those beyond the end are arbitrary. */
__noinline int v8_peek(struct interp_walker *w)
{
	__u64 offset, size, shift, *words;

	if (!w)
		return 0;
	offset = w->v8.table.at - w->v8.table.start;
	if (offset >= V8_TABLE_SIZE - sizeof(__u64)) {
		offset = w->v8.table.at % sizeof(__u64);
		w->v8.table.start = w->v8.table.at - offset;
		size = w->v8.table.end - w->v8.table.start;
		opaque(size);
		if (size > V8_TABLE_SIZE)
			size = V8_TABLE_SIZE;
		if (bpf_probe_read_user(w->v8.table.words, size, (void *)w->v8.table.start)) {
			w->v8.table.has_failed = true;
			w->v8.table.end = 0;
		}
	}
	opaque(offset);
	words = &w->v8.table.words[offset % V8_TABLE_SIZE / sizeof(__u64)];
	shift = offset % sizeof(__u64) * 8;
	w->word = words[0] >> shift | words[1] << 1 << (63 - shift);
	return 0;
}

static __always_inline __u64 v8_take_bytes(struct interp_walker *w, __u64 size)
{
	v8_peek(w);
	w->v8.table.at += size;
	return w->word & ((1ULL << size * 8) - 1);
}

/* Takes a number of up to eight bytes, each of which has seven bits and says if more follow. */
static __always_inline __u64 v8_take_number(struct interp_walker *w)
{
	const __u64 ones = 0x0101010101010101;
	__u64 last, mask, bits;

	v8_peek(w);
	last = ~w->word & ones << 7;
	mask = last ^ (last - 1);
	w->v8.table.at += (mask & ones) * ones >> 56;
	bits = w->word & mask;
	bits = (bits & 0x007f007f007f007f) | (bits & 0x7f007f007f007f00) >> 1;
	bits = (bits & 0x00003fff00003fff) | (bits & 0x3fff00003fff0000) >> 2;
	return (bits & 0x000000000fffffff) | (bits & 0x0fffffff00000000) >> 4;
}

/* An entry has two signed differences. The first one's sign only says what kind of entry it is. */
static __always_inline bool v8_take_position(struct interp_walker *w)
{
	__u64 delta;

	if (!v8_has_bytes(w))
		return false;
	w->v8.table.offset += v8_take_number(w) >> 1;
	if (w->v8.table.offset > w->v8.table.wanted)
		return false;
	delta = v8_take_number(w);
	w->v8.table.value += delta >> 1 ^ -(delta & 1);
	return true;
}

static long v8_take_positions(__u32 round, struct interp_walker **context)
{
#pragma nounroll
	for (__u32 i = 0; i < V8_ENTRIES_PER_ROUND; i++)
		if (!v8_take_position(*context))
			return 1;
	return 0;
}

/* Whether a search has come to an end of its own. */
static __always_inline bool v8_has_found(struct interp_walker *w)
{
	return !w->v8.table.has_failed &&
	       (w->v8.table.offset > w->v8.table.wanted || !v8_has_bytes(w));
}

/* Sets v->position to that of the code at @offset, or to 0 and returns false. */
__noinline int v8_find_position(struct interp_walker *w, __u64 table, __s64 offset)
{
	struct interp_walker *context = w;

	if (!w)
		return false;
	w->v8.position = 0;
	if (!v8_open_array(w, table))
		return false;
	w->v8.table.offset = -1; /* where a function is while it is entered */
	w->v8.table.wanted = offset;
	w->v8.table.value = 0;
	bpf_loop(V8_MAX_TABLE_ROUNDS, v8_take_positions, &context, 0);
	if (!v8_has_found(w))
		return false;
	w->v8.position = w->v8.table.value;
	return true;
}

/* The same for a BytecodeArray. A negative @offset stands for the function's entry. */
static __always_inline bool v8_find_bytecode_position(struct interp_walker *w, __u64 bytecode,
						      __s64 offset)
{
	w->v8.position = 0;
	return v8_read_as(w, bytecode, w->layout.v8.bytecode_type) &&
	       offset < v8_smi(v8_field(__u64, w, V8_ARRAY_LENGTH)) &&
	       v8_find_position(w, v8_field(__u64, w, w->layout.v8.bytecode_positions), offset);
}

/* Baseline code has the size of its prologue, and then that of each bytecode's instructions. */
static long v8_count_bytecode(__u32 round, struct interp_walker **context)
{
	struct interp_walker *w = *context;

	if (!v8_has_bytes(w))
		return 1;
	w->v8.table.offset += v8_take_number(w);
	if (w->v8.table.offset > w->v8.table.wanted)
		return 1;
	w->v8.table.value++;
	return 0;
}

static long v8_skip_bytecode(__u32 round, struct interp_walker **context)
{
	struct interp_walker *w = *context;
	__u64 index, width = 0;

	if (!w->v8.table.value || !v8_has_bytes(w))
		return 1;
	v8_peek(w);
	index = (__u8)w->word;
	if (index <= V8_EXTRA_WIDE) {
		width = index - V8_WIDE + 1;
		index = (__u8)(w->word >> 8) + width * w->layout.v8.nr_bytecodes;
	}
	opaque(index);
	if (index >= sizeof(v8_cache(w)->bytecode_sizes))
		return 1;
	w->v8.table.at += (width != 0) + v8_cache(w)->bytecode_sizes[index];
	w->v8.table.value--;
	return 0;
}

/* The same for @offset in the baseline code that is in v->code, and was made from @bytecode. */
__noinline int v8_find_baseline_position(struct interp_walker *w, __u64 bytecode, __u64 offset)
{
	const __u32 max_bytecodes = V8_MAX_TABLE_ROUNDS * V8_ENTRIES_PER_ROUND;
	struct interp_walker *context = w;
	const struct v8_layout *layout;
	__u64 size, start;

	if (!w)
		return false;
	layout = &w->layout.v8;
	size = layout->nr_bytecodes % V8_MAX_BYTECODES * V8_OPERAND_WIDTHS;
	w->v8.position = 0;
	if (!size || !v8_open_array(w, w->v8.code.positions) ||
	    bpf_probe_read_user(v8_cache(w)->bytecode_sizes, size,
				(void *)(w->bias + layout->bytecode_sizes)))
		return false;
	w->v8.table.offset = w->v8.table.value = 0;
	w->v8.table.wanted = offset;
	bpf_loop(max_bytecodes, v8_count_bytecode, &context, 0);
	if (w->v8.table.offset <= w->v8.table.wanted || !w->v8.table.value--)
		return false;

	start = bytecode - V8_TAG + layout->bytecode_data;
	v8_open_bytes(w, start, (__u32)v8_smi(v8_word(w, bytecode, V8_ARRAY_LENGTH)));
	bpf_loop(max_bytecodes, v8_skip_bytecode, &context, 0);
	return !w->v8.table.value && v8_find_bytecode_position(w, bytecode, w->v8.table.at - start);
}
