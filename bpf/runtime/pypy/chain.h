/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Follows the chain of PyPy's frame objects alongside the thread's list, for the generators that
 * generated code runs, whose IDs are not constant, and for frames of it whose PC is not known.
 *
 * Where generated code has begun a call, the link is a virtual reference. That leads to the frame
 * if something has asked for it, and otherwise to the JIT frame, whose guard describes it.
 *
 * Generated code brings the head of the chain up to date only when it calls out. So the walk may
 * start out of step, and falls in at the first frame or guard that both sides know.
 */
#pragma once

#include "bpf/runtime/pypy/resume.h"

#define PYPY_MAX_SKIPPED 16

struct pypy_virtual_reference {
	struct pypy_header header;
	__u64 jit_frame;
	__u64 frame;
};

static __always_inline void pypy_peek_jit_frame(struct interp_walker *w, __u64 address)
{
	const struct pypy_jit_frame *frame = (void *)w->object;
	struct pypy_chain *chain = &w->pypy.chain;

	address = pypy_read_object(w, address, sizeof(*frame));
	for (int i = 0; i < 4 && address && frame->successor; i++)
		address = pypy_read_object(w, frame->successor, sizeof(*frame));
	chain->jit_frame = address;
	chain->guard = address ? pypy_read_object(w, frame->call_guard, 2 * sizeof(__u64)) : 0;
}

/* Looks at what the next link leads to: a frame and its ID, a JIT frame and its guard, or none. */
__noinline int pypy_peek(struct interp_walker *w)
{
	const struct pypy_virtual_reference *reference;
	const struct pypy_chain_layout *layout;
	struct pypy_chain *chain;
	__u64 size;

	if (!w)
		return 0;
	reference = (void *)w->object;
	layout = &w->layout.pypy.chain;
	chain = &w->pypy.chain;
	size = layout->code + sizeof(__u64);
	chain->id = chain->guard = chain->is_virtual_reference = 0;
	if (!layout->code || !pypy_read_object(w, chain->reference, size))
		return 0;
	chain->is_virtual_reference = reference->header.type == layout->reference_type;
	if (chain->is_virtual_reference && !reference->frame) {
		pypy_peek_jit_frame(w, reference->jit_frame);
	} else if (!chain->is_virtual_reference || pypy_read_object(w, reference->frame, size)) {
		chain->back = field(__u64, w->object, layout->back);
		chain->id = pypy_code_id(w, field(__u64, w->object, layout->code));
	}
	return 0;
}

/* Moves on behind the calls of the JIT frame that has been peeked at. */
__noinline int pypy_pass_jit_frame(struct interp_walker *w, struct pypy_resume *resume)
{
	if (!w || !resume)
		return 0;
	resume->jit_frame = w->pypy.chain.jit_frame;
	w->pypy.chain.reference = pypy_frame_field(w, resume, 0, w->layout.pypy.chain.back);
	return 0;
}

static __always_inline bool pypy_is_at_wanted(const struct pypy_chain *chain)
{
	if (chain->guard)
		return chain->guard == chain->wanted_guard;
	return chain->id && chain->id == chain->wanted_id;
}

static long pypy_skip_link(__u32 step, struct interp_walker **context)
{
	struct interp_walker *w = *context;
	struct pypy_chain *chain = &w->pypy.chain;

	if (chain->id)
		chain->reference = chain->back;
	else if (chain->guard && pypy_open_resume(w, &w->pypy.other, chain->guard))
		pypy_pass_jit_frame(w, &w->pypy.other);
	else
		return 1;
	pypy_peek(w);
	return pypy_is_at_wanted(chain);
}

/*
 * Moves to the frame with that ID, or to the JIT frame with that guard. In step, the next link is
 * the one, and if generated code has made it, it tells an ID that is unknown.
 */
static __always_inline bool pypy_fall_in(struct interp_walker *w, __u64 id, __u64 guard,
					 bool may_skip)
{
	struct pypy_chain *chain = &w->pypy.chain;
	__u64 start = chain->reference;

	pypy_peek(w);
	if (id == PYPY_UNKNOWN && chain->is_in_step && chain->is_virtual_reference)
		id = chain->id;
	chain->wanted_id = id;
	chain->wanted_guard = guard;
	if (!pypy_is_at_wanted(chain) && may_skip)
		bpf_loop(PYPY_MAX_SKIPPED, pypy_skip_link, &w, 0);
	chain->is_in_step = pypy_is_at_wanted(chain);
	if (!chain->is_in_step)
		chain->reference = start;
	else if (chain->id)
		chain->reference = chain->back;
	return chain->is_in_step;
}

/* The innermost entry may not be on the chain yet, so no link is skipped for it. */
static long pypy_pass_entry(__u32 step, struct interp_walker **context)
{
	struct interp_walker *w = *context;
	struct pypy_chain *chain = &w->pypy.chain;
	const struct pypy_entry *entry = (void *)w->text;
	bool is_innermost = w->pypy.nr_entries == chain->nr_behind-- + 1;

	if (!read_object(w->text, chain->first_behind, sizeof(*entry)))
		return 1;
	chain->first_behind = entry->next;
	pypy_fall_in(w, entry->value, 0, !is_innermost);
	return 0;
}

/* Only generated code needs the chain, so it is not followed through the interpreter's entries...
 */
static __always_inline void pypy_fall_behind(struct pypy_chain *chain, __u64 entry)
{
	if (!chain->nr_behind++)
		chain->first_behind = entry;
}

/* ...until an entry of generated code comes. */
static __always_inline void pypy_catch_up(struct interp_walker *w)
{
	bpf_loop(w->pypy.chain.nr_behind, pypy_pass_entry, &w, 0);
}
