/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Follows the chain of frame objects (topframeref, then f_backref) alongside the vmprof stack. The
 * chain identifies the generators that generated code runs, whose IDs are not constants, and the
 * calls of generated code whose PC is unknown.
 *
 * Where generated code has inlined a call, the link is a virtual reference. It points to the frame
 * object if something has forced that object, and otherwise to the jitframe, whose guard describes
 * the frame.
 *
 * Generated code updates the head of the chain only when it calls out. So the chain may start out
 * of sync with the vmprof stack, and is synced at the first frame or guard that both know.
 */
#pragma once

#include "bpf/runtime/pypy/resume.h"

#define PYPY_MAX_SKIPPED 16

/* JitVirtualRef: @jit_frame is its virtual_token, and @frame is its "forced". */
struct pypy_virtual_reference {
	struct pypy_header header;
	__u64 jit_frame;
	__u64 frame;
};

/* Records the jitframe at @address, or the one that has replaced it, and the guard of its call. */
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

/*
 * Reads the next link without moving past it. Sets chain->id if the link leads to a frame object,
 * chain->guard if it leads to a jitframe, and neither if it cannot be read.
 */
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

/* Moves the chain past all inlined calls of the jitframe that was last peeked at. */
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
 * Advances the chain to the frame with @id or to the jitframe with @guard, and returns whether it
 * was found. If the chain is already synced, the next link is the right one. So if that link is a
 * virtual reference, it supplies an @id that is unknown.
 */
static __always_inline bool pypy_sync_chain(struct interp_walker *w, __u64 id, __u64 guard,
					    bool may_skip)
{
	struct pypy_chain *chain = &w->pypy.chain;
	__u64 start = chain->reference;

	pypy_peek(w);
	if (id == PYPY_UNKNOWN && chain->is_synced && chain->is_virtual_reference)
		id = chain->id;
	chain->wanted_id = id;
	chain->wanted_guard = guard;
	if (!pypy_is_at_wanted(chain) && may_skip)
		bpf_loop(PYPY_MAX_SKIPPED, pypy_skip_link, &w, 0);
	chain->is_synced = pypy_is_at_wanted(chain);
	if (!chain->is_synced)
		chain->reference = start;
	else if (chain->id)
		chain->reference = chain->back;
	return chain->is_synced;
}

/*
 * Moves the chain past one deferred entry. The innermost entry's frame may not be on the chain yet,
 * so no links are skipped in search of that frame.
 */
static long pypy_pass_entry(__u32 step, struct interp_walker **context)
{
	struct interp_walker *w = *context;
	struct pypy_chain *chain = &w->pypy.chain;
	const struct pypy_entry *entry = (void *)w->text;
	bool is_innermost = w->pypy.nr_entries == chain->nr_deferred-- + 1;

	if (!read_object(w->text, chain->first_deferred, sizeof(*entry)))
		return 1;
	chain->first_deferred = entry->next;
	pypy_sync_chain(w, entry->value, 0, !is_innermost);
	return 0;
}

/* Only generated code needs the chain, so following it past an interpreted entry is deferred. */
static __always_inline void pypy_defer_entry(struct pypy_chain *chain, __u64 entry)
{
	if (!chain->nr_deferred++)
		chain->first_deferred = entry;
}

/* Moves the chain past the deferred entries, once an entry of generated code needs the chain. */
static __always_inline void pypy_pass_deferred(struct interp_walker *w)
{
	bpf_loop(w->pypy.chain.nr_deferred, pypy_pass_entry, &w, 0);
}
