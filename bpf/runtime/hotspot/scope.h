/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Reads the scopes of an nmethod. A scope is one method's activation at some address, and starts
 * with three packed numbers: the scope that it is inlined in, its Method, and its bytecode index.
 */
#pragma once

#include "bpf/runtime/hotspot/method.h"
#include "bpf/runtime/hotspot/site.h"

/* Decodes h->number from w->object at h->number_at, and moves past it. */
__noinline int hotspot_read_number(struct interp_walker *w)
{
	struct hotspot_walk *h;

	if (!w)
		return 0;
	h = &w->hotspot;
	h->number = 0;
	for (__u32 i = 0; i < HOTSPOT_MAX_NUMBER_SIZE; i++) {
		__u32 byte = field(__u8, w->object, h->number_at++);

		h->number += (byte - HOTSPOT_BYTE_BIAS(w->layout.hotspot.release))
			     << HOTSPOT_BYTE_BITS * i;
		if (byte < HOTSPOT_MORE_BYTES)
			break;
	}
	return 0;
}

static __always_inline __u32 hotspot_next_number(struct interp_walker *w)
{
	hotspot_read_number(w);
	return w->hotspot.number;
}

static __always_inline __u64 hotspot_scope_key(struct interp_walker *w, __u32 scope)
{
	return hotspot_key(w, HOTSPOT_MEMO_SCOPE, w->hotspot.block + ((__u64)scope << 40));
}

__noinline int hotspot_learn_scope(struct interp_walker *w, __u32 scope)
{
	__u32 outer = 0, index = 0;
	__u64 method;

	if (!w)
		return false;
	method = hotspot_blob_field(__u64, w, nmethod_method);
	if (scope) {
		if (!read_object(w->object, hotspot_blob_part(w, scopes) + scope,
				 3ULL * HOTSPOT_MAX_NUMBER_SIZE))
			return false;
		w->hotspot.number_at = 0;
		outer = hotspot_next_number(w);
		/* Both count from 1. A bytecode index of 0 is the entry, before any bytecode. */
		method = hotspot_next_number(w) - 1ULL;
		index = hotspot_next_number(w);
		index -= index > 0;
		method = read_word(w, hotspot_blob_part(w, metadata) + method * sizeof(__u64));
	}
	if ((scope && outer >= scope) || !hotspot_read_method(w, method) ||
	    index > w->hotspot.bytecode_size)
		return false;
	memo_put(w, hotspot_scope_key(w, scope), w->hotspot.stamp + globals.code_epoch,
		 (__u64[]){ w->code_id, index, outer });
	return true;
}

/*
 * Leaves in w->memo the code's ID, the bytecode index and the outer scope of @scope, in the blob
 * that was last read. Scope 0 stands for the nmethod's own method, at its start.
 *
 * The answer holds for as long as the nmethod does, since that keeps its methods' classes loaded.
 */
static __always_inline bool hotspot_read_scope(struct interp_walker *w, __u32 scope)
{
	return memo_get(w, hotspot_scope_key(w, scope), w->hotspot.stamp + globals.code_epoch) ||
	       hotspot_learn_scope(w, scope);
}
