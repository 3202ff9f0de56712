/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Derives the inlined calls at a PC from those at a nearby guard, by the spans in the codemap.
 *
 * A trace has a span of machine code for each call that was inlined into it. Spans nest, and are
 * sorted by their starts. A trace's own spans are exact. A bridge also inherits spans, which start
 * at offset 0 and are not exact: they are the spans at the guard that failed, and that guard may
 * have resumed elsewhere. Also, a call has no span while it is starting or ending, or while it only
 * passes values on with `yield from`.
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
	__u64 next; /* the word index of the first span that is not nested in this span */
};

static __always_inline const struct pypy_span *pypy_span_at(struct interp_walker *w, __u32 word)
{
	const struct pypy_jit_search *jit = &w->pypy.jit;
	__u64 address = jit->spans + word * sizeof(__u64), offset = address - w->window_start;
	__u64 size = (jit->nr_words - word) * sizeof(__u64);

	if (offset >= w->window_size) {
		opaque(size); /* for the verifier, which must see the bound below */
		if (size > PYPY_SPANS_READ)
			size = PYPY_SPANS_READ;
		if (bpf_probe_read_user(w->window, size, (void *)address))
			return NULL;
		w->window_start = address;
		w->window_size = size;
		offset = 0;
	}
	/* The mask is for the verifier. */
	return (void *)w->window + (offset & (PYPY_SPANS_READ - sizeof(struct pypy_span)));
}

/* Returns the address of the current trace's first span, or 0 if it has none. */
static __always_inline __u64 pypy_first_span(const struct pypy_jit_search *jit)
{
	return jit->nr_words ? jit->spans : 0;
}

/* Returns the ID of the function that a trace was compiled for, or 0 if not Python. */
static __always_inline __u32 pypy_owner(struct interp_walker *w, __u64 first_span)
{
	const struct pypy_span *span = (void *)w->text;

	if (!first_span || bpf_probe_read_user(w->text, sizeof(*span), (void *)first_span))
		return PYPY_UNKNOWN;
	return span->start ? PYPY_UNKNOWN : span->id;
}

/*
 * Lists the spans that cover the PC, and those that cover the guard. Both lists start with the span
 * of the whole loop.
 */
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
	/*
	 * A bridge may have inherited no spans. An inherited ID counts only if a guard confirms it.
	 */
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
 * Compares the spans at the guard with the guard's calls, from the innermost outwards, until a call
 * matches a span from which the PC's calls can be derived. The innermost calls may have no span, so
 * a mismatch restarts with one more such trailing call. Trailing calls are allowed only inside one
 * of the trace's own spans. Elsewhere they look like spans that a bridge has failed to inherit.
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

/*
 * Lists one call at the PC: outer calls come from the guard, and inner calls from the PC's spans.
 */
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
 * Rates how far an alignment can be trusted. What counts most is how many of the PC's spans also
 * cover the guard, since the guard cannot reveal spanless calls inside the others. Next is whether
 * the guard matched any span that is not inherited, and last whether all of its calls have IDs.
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

/* Lists the calls at the PC and returns a rating, or 0 if the codemap and the guard disagree. */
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
