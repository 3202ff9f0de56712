/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Carries the calls at a guard over to a PC nearby, by the spans of the JIT's map.
 *
 * A piece of code has a span for each call that was inlined in it. They nest, and are listed in the
 * order of their starts. A piece's own spans are exact. Those that a bridge inherits, which start
 * at 0, are not: they are the spans at the guard that failed, which may have resumed elsewhere. And
 * a call has no span while it starts, ends or only passes values on with `yield from`.
 */
#pragma once

#include "bpf/runtime/pypy/resume.h"

#define PYPY_MAX_SPANS 16384
#define PYPY_SPANS_READ 1024 /* bytes at a time */
#define PYPY_MAX_COMPARISONS 512
#define PYPY_BEST_RATING (4 * PYPY_MAX_INLINED)

struct pypy_span {
	__u64 id; /* 0 for what is not Python, such as a regular expression */
	__u64 start;
	__u64 end;
	__u64 next; /* the word at which the first span that is not inside this one starts */
};

static __always_inline const struct pypy_span *pypy_span_at(struct interp_walker *w, __u32 word)
{
	const struct pypy_jit_search *jit = &w->pypy.jit;
	__u64 address = jit->spans + word * sizeof(__u64), offset = address - w->window_start;
	__u64 size = (jit->nr_words - word) * sizeof(__u64);

	if (offset >= w->window_size) {
		opaque(size);
		if (size > PYPY_SPANS_READ)
			size = PYPY_SPANS_READ;
		if (bpf_probe_read_user(w->window, size, (void *)address))
			return NULL;
		w->window_start = address;
		w->window_size = size;
		offset = 0;
	}
	return (void *)w->window + (offset & (PYPY_SPANS_READ - sizeof(struct pypy_span)));
}

/* The ID of the function that the piece in hand was compiled for, or 0 if that is not Python's. */
static __always_inline __u32 pypy_owner(struct interp_walker *w)
{
	const struct pypy_span *span = (void *)w->text;

	if (!w->pypy.jit.nr_words || !read_object(w->text, w->pypy.jit.spans, sizeof(*span)))
		return PYPY_UNKNOWN;
	return span->start ? PYPY_UNKNOWN : span->id;
}

/* Lists the spans at the PC and at the guard. Both start with the span of the whole loop. */
static long pypy_search_spans(__u32 step, struct interp_walker **context)
{
	struct interp_walker *w = *context;
	struct pypy_walk *walk = &w->pypy;
	struct pypy_alignment *alignment = &walk->alignment;
	__u64 offset = walk->jit.pc - walk->jit.start;
	const struct pypy_span *span;
	bool has_pc, has_guard;

	alignment->is_done = alignment->at >= walk->jit.nr_words;
	span = alignment->is_done ? NULL : pypy_span_at(w, alignment->at);
	if (!span || span->next <= alignment->at || span->next % WORDS(*span))
		return 1;
	alignment->is_done = span->start > offset && span->start > alignment->guard_offset;
	has_pc = offset - span->start < span->end - span->start;
	has_guard = alignment->guard_offset - span->start < span->end - span->start;
	/* A bridge may have inherited nothing, and an inherited ID counts only if a guard confirms
	 * it. */
	if (alignment->is_done || (!alignment->at && (span->start || !has_guard)) ||
	    (has_pc && !has_guard && !span->start))
		return 1;

	if (span->id || !alignment->at) {
		if (has_pc)
			pypy_call(&walk->spans_at_pc, walk->spans_at_pc.count++) = span->id;
		if (has_guard)
			pypy_call(&walk->spans_at_guard, walk->spans_at_guard.count++) = span->id;
		alignment->nr_common += has_pc && has_guard;
		alignment->nr_inherited += has_guard && !span->start;
	}
	alignment->at = has_pc || has_guard ? alignment->at + WORDS(*span) : span->next;
	return 0;
}

/*
 * Compares the spans at the guard with its calls, from the innermost outwards, until a call is
 * known to be that of a span which places the PC. Calls that have no span may trail behind. They
 * can be told from spans that a bridge has failed to inherit only behind one of the piece's own.
 */
static long pypy_compare_call(__u32 step, void **context)
{
	struct pypy_walk *walk = context[0];
	const struct pypy_calls *calls = context[1];
	struct pypy_alignment *alignment = &walk->alignment;
	__u32 span = walk->spans_at_guard.count - ++alignment->nr_compared;
	__s32 call = calls->count - alignment->nr_trailing - alignment->nr_compared;
	__u32 id = pypy_call(calls, call);

	if (span && call >= 0 && id == PYPY_UNKNOWN)
		return 0;
	if (span ? call >= 0 && id == pypy_call(&walk->spans_at_guard, span) : call < 0) {
		alignment->is_done =
			span < alignment->nr_common ||
			(span == alignment->nr_common && span >= alignment->nr_inherited);
		return alignment->is_done;
	}
	alignment->nr_compared = 0;
	return walk->spans_at_guard.count == alignment->nr_inherited ||
	       ++alignment->nr_trailing >= calls->count;
}

static long pypy_take_call(__u32 step, void **context)
{
	struct pypy_walk *walk = context[0];
	const struct pypy_calls *calls = context[1];
	const struct pypy_alignment *alignment = &walk->alignment;
	__s32 call = walk->calls.count;
	__s32 span = call + walk->spans_at_guard.count + alignment->nr_trailing - calls->count;
	__s32 first_compared = walk->spans_at_guard.count - alignment->nr_compared;

	if (span >= (__s32)walk->spans_at_pc.count)
		return 1;
	pypy_call(&walk->calls, walk->calls.count++) = span >= first_compared ?
							       pypy_call(&walk->spans_at_pc, span) :
							       pypy_call(calls, call);
	return 0;
}

/*
 * How far an alignment can be trusted. A guard knows nothing of calls without a span that lie
 * beyond it, so the more of the PC's spans it is in, the better. Next, it counts that more than
 * inherited spans agree with it, and then that it knows all its calls.
 */
static __always_inline __u32 pypy_rate_alignment(const struct pypy_walk *walk,
						 const struct pypy_resume *resume)
{
	const struct pypy_alignment *alignment = &walk->alignment;
	__u32 nr_beyond = (walk->spans_at_pc.count - alignment->nr_common) % PYPY_MAX_INLINED;
	bool is_inherited =
		resume->calls.count && walk->spans_at_guard.count == alignment->nr_inherited;

	return PYPY_BEST_RATING - 4 * nr_beyond - 2 * is_inherited - resume->has_unknown;
}

/* Lists the calls at the PC and returns a rating, or 0 if the map and the guard do not agree. */
__noinline int pypy_align(struct interp_walker *w, struct pypy_resume *resume)
{
	struct pypy_alignment *alignment;
	struct pypy_walk *walk;
	void *context[2];

	if (!w || !resume || !ARCH_PYPY_HAS_SPANS)
		return 0;
	walk = &w->pypy;
	alignment = &walk->alignment;
	*alignment =
		(struct pypy_alignment){ .guard_offset = resume->position - 1 - walk->jit.start };
	walk->spans_at_pc.count = walk->spans_at_guard.count = w->window_size = 0;
	bpf_loop(PYPY_MAX_SPANS, pypy_search_spans, &w, 0);
	if (!alignment->is_done || !alignment->nr_common)
		return 0;

	context[0] = walk;
	context[1] = &resume->calls;
	/* Where no call is in progress, any inherited spans are surplus. */
	alignment->is_done = !resume->calls.count &&
			     walk->spans_at_guard.count == alignment->nr_inherited &&
			     walk->spans_at_guard.count == alignment->nr_common;
	if (!alignment->is_done)
		bpf_loop(PYPY_MAX_COMPARISONS, pypy_compare_call, context, 0);
	if (!alignment->is_done)
		return 0;
	walk->calls.count = 0;
	bpf_loop(PYPY_MAX_INLINED, pypy_take_call, context, 0);
	return pypy_rate_alignment(walk, resume);
}
