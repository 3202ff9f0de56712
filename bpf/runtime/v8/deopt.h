/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Reads the DeoptimizationData of the optimized code in v->code.
 *
 * Such code ends with its exits, by which it hands a frame back to the interpreter. A failed check
 * jumps to an eager exit. When V8 throws the code away, it makes each of its frames return to a
 * lazy exit, and the real return address is then only in a table.
 */
#pragma once

#include "bpf/runtime/v8/code.h"
#include "bpf/runtime/v8/table.h"

#define V8_DEOPT_TRANSLATIONS V8_ARRAY_DATA
#define V8_DEOPT_NR_INLINED (V8_ARRAY_DATA + 8)

/* The fields from its array of literals on. */
enum v8_deopt_field {
	V8_DEOPT_LITERALS,
	V8_DEOPT_OPTIMIZATION = 3, /* a number that the isolate gives to no other code */
	V8_DEOPT_FUNCTION,
	V8_DEOPT_INLINED,
	V8_DEOPT_EXITS, /* their offset in the code: first the eager, then the lazy */
	V8_DEOPT_NR_EAGER,
	V8_DEOPT_NR_LAZY,
	V8_DEOPT_ENTRIES, /* one for each exit */
};

#define V8_DEOPT_ENTRY_WORDS 3
#define V8_EXIT_TRANSLATION 1
#define V8_EXIT_PC 2
#define V8_DEOPT_EXIT_SIZE 4 /* a lazy one has twice that if it starts with a landing pad */

static __always_inline __u64 v8_deopt_offset(struct interp_walker *w, __u64 field)
{
	return w->layout.v8.deopt_literals + field * sizeof(__u64);
}

static __always_inline __u64 v8_deopt_word(struct interp_walker *w, __u64 field)
{
	return v8_word(w, w->v8.code.data, v8_deopt_offset(w, field));
}

/* Maglev is the quicker of the two optimizing compilers, and TurboFan the other. */
static __always_inline bool v8_is_maglev(struct interp_walker *w)
{
	return w->v8.code.kind == w->layout.v8.baseline_kind + 1U;
}

/* Sets v->optimization if the code is optimized, and has any data. Moving that keeps its fields. */
static __always_inline bool v8_read_optimization(struct interp_walker *w)
{
	const __u64 *data;

	if (w->v8.code.kind <= w->layout.v8.baseline_kind)
		return false;
	data = read_clustered(w, w->v8.code.data - V8_TAG, V8_LARGE_SIZE);
	if (!data || v8_smi(field(__u64, data, V8_ARRAY_LENGTH)) <= V8_DEOPT_NR_LAZY)
		return false;
	w->v8.optimization = v8_smi(field(__u64, data, v8_deopt_offset(w, V8_DEOPT_OPTIMIZATION)));
	return true;
}

static __always_inline __u64 v8_deopt_number(struct interp_walker *w, __u64 field)
{
	return v8_deopt_word(w, field) >> 32;
}

static __always_inline __u64 v8_exit_field(struct interp_walker *w, __u64 exit, __u64 field)
{
	return v8_deopt_number(w, V8_DEOPT_ENTRIES + exit * V8_DEOPT_ENTRY_WORDS + field);
}

static __always_inline __u64 v8_literal(struct interp_walker *w, __u64 index)
{
	__u64 literals = v8_deopt_word(w, V8_DEOPT_LITERALS);

	return v8_word(w, literals, V8_ARRAY_DATA + index * sizeof(__u64)) & ~V8_WEAK;
}

/* Returns the real return address for the one at @offset in TurboFan's code, or 0. */
static __always_inline __u32 v8_undo_deoptimization(struct interp_walker *w, __u32 offset)
{
	__u64 nr_eager = v8_deopt_number(w, V8_DEOPT_NR_EAGER), size = V8_DEOPT_EXIT_SIZE;
	__u64 start = v8_deopt_number(w, V8_DEOPT_EXITS) + nr_eager * size, index;

	if (offset < start)
		return offset;
	if (!arch_v8_ends_in_call(read_word(w, w->v8.code.start + start + size - sizeof(__u64))))
		size *= 2;
	index = (offset - start) / size;
	return index < v8_deopt_number(w, V8_DEOPT_NR_LAZY) ?
		       v8_exit_field(w, nr_eager + index, V8_EXIT_PC) :
		       0;
}
