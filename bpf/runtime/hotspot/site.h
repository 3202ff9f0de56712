/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Finds out what code is at an address. All generated code lies in blobs, each in a block of a code
 * heap. A compiled method's blob is an nmethod, whose PcDescs map addresses to scopes.
 */
#pragma once

#include "bpf/runtime/hotspot/vm.h"

#define HOTSPOT_FREE_SEGMENT 255
#define HOTSPOT_MAX_HOPS 1024 /* a hop is up to 254 segments, but less where blocks were joined */

#define HOTSPOT_PC_DESC_SIZE 16UL

/* Like field(), for the blob that was last read. */
#define hotspot_blob_field(type, w, name)                  \
	(*(const type *)((const void *)(w)->hotspot.blob + \
			 ((w)->layout.hotspot.name & (HOTSPOT_BLOB_SIZE - sizeof(type)))))

#define hotspot_blob_part(w, part)                                                        \
	(((w)->layout.hotspot.part.pointer ? hotspot_blob_field(__u64, w, part.pointer) : \
					     hotspot_blob_start(w)) +                     \
	 hotspot_blob_field(__s32, w, part.offset) * !!(w)->layout.hotspot.part.offset +  \
	 hotspot_blob_field(__u16, w, part.short_offset) *                                \
		 !!(w)->layout.hotspot.part.short_offset)

static __always_inline __u64 hotspot_blob_start(struct interp_walker *w)
{
	return w->hotspot.block + w->layout.hotspot.block_size;
}

/* A block's header starts with its length in segments. */
static __always_inline __u64 hotspot_block_size(struct interp_walker *w)
{
	return (__u64)(__u32)w->hotspot.blob[0] << hotspot_vm(w)->segment_shift;
}

/* A frame whose code has been given up returns to a handler, which will have it interpreted. */
static __always_inline bool hotspot_is_deoptimized(struct interp_walker *w, __u64 pc)
{
	return pc == hotspot_blob_part(w, deopt) || pc == hotspot_blob_part(w, deopt_mh);
}

/*
 * Tells this blob from any other that has been in its place, or is 0 if the block is free. A free
 * block is reused from its end, so the old header may well be intact but for that flag.
 */
static __always_inline __u64 hotspot_blob_stamp(struct interp_walker *w)
{
	__u64 id = w->hotspot.is_nmethod ? hotspot_blob_field(__u32, w, nmethod_compile_id) :
					   hotspot_blob_field(__u32, w, blob_name);

	return hotspot_blob_field(__u8, w, block_used) == 1 ? id << 32 | (__u32)w->hotspot.blob[0] :
							      0;
}

/* A small blob may end too near the end of the heap for an nmethod's worth to be read. */
static __always_inline void hotspot_read_blob(struct interp_walker *w, __u64 block)
{
	__u64 size = w->layout.hotspot.block_size + w->layout.hotspot.nmethod_size;
	__u64 in_page = STACK_PAGE_SIZE - block % STACK_PAGE_SIZE;
	struct hotspot_walk *h = &w->hotspot;
	__s32 words;

	if (block == h->block)
		return;
	h->block = block;
	if (bpf_probe_read_user(h->blob, size % HOTSPOT_BLOB_SIZE, (void *)block))
		bpf_probe_read_user(h->blob, in_page % HOTSPOT_BLOB_SIZE, (void *)block);
	words = hotspot_blob_field(__s32, w, blob_frame_size);
	h->frame_size = words > 0 ? words * sizeof(__u64) : 0;
	h->is_nmethod =
		hotspot_blob_field(__u16, w, blob_header_size) == w->layout.hotspot.nmethod_size;
	h->stamp = hotspot_blob_stamp(w);
}

/* A heap has a byte for each segment: how many to go back towards the start of its block. */
static long hotspot_hop_back(__u32 round, struct interp_walker **context)
{
	struct hotspot_walk *h = &(*context)->hotspot;
	__u8 *hop = (__u8 *)&(*context)->word;

	if (bpf_probe_read_user(hop, 1, (void *)(h->search.map + h->search.segment)) ||
	    *hop == HOTSPOT_FREE_SEGMENT || *hop > h->search.segment)
		return 1;
	h->search.segment -= *hop;
	h->search.is_found = !*hop;
	return h->search.is_found;
}

static long hotspot_bisect(__u32 round, struct interp_walker **context)
{
	struct hotspot_walk *h = &(*context)->hotspot;
	__u32 middle = (h->search.low + h->search.high) / 2;
	struct hotspot_pc_desc desc;
	__u64 word;

	if (h->search.low >= h->search.high)
		return 1;
	word = read_word(*context, h->search.pc_descs + middle * HOTSPOT_PC_DESC_SIZE);
	desc = (struct hotspot_pc_desc){ word, word >> 32 };
	if (desc.offset < (__s32)h->search.offset) {
		h->search.low = middle + 1;
		h->search.before = desc;
	} else {
		h->search.high = middle;
		h->search.after = desc;
	}
	return 0;
}

/*
 * Finds the block of @pc and, in an nmethod, the PcDescs before it and at or after it. A call
 * into Java or the VM has a PcDesc at its return address. Other code has no description of its own.
 */
__noinline int hotspot_search_site(struct interp_walker *w, __u64 pc)
{
	const struct hotspot_heap *heap;
	struct interp_walker *context = w;
	struct hotspot_walk *h;

	if (!w)
		return false;
	h = &w->hotspot;
	heap = hotspot_heap_of(w, pc);
	if (!heap)
		return false;
	h->search.map = heap->segments;
	h->search.segment = (pc - heap->start) >> hotspot_vm(w)->segment_shift;
	h->search.heap = heap->start;
	h->search.is_found = false;
	h->search.pc = 0;
	bpf_loop(HOTSPOT_MAX_HOPS, hotspot_hop_back, &context, 0);
	if (!h->search.is_found)
		return false;
	hotspot_read_blob(w, h->search.heap + (h->search.segment << hotspot_vm(w)->segment_shift));
	if (!h->stamp || pc - h->block >= hotspot_block_size(w) || pc < hotspot_blob_part(w, code))
		return false;

	h->search.pc = pc;
	h->search.before = h->search.after = (struct hotspot_pc_desc){};
	if (!h->is_nmethod)
		return true;
	h->search.offset = pc - hotspot_blob_part(w, code);
	h->search.pc_descs = hotspot_blob_part(w, pc_descs);
	h->search.low = 0;
	h->search.high =
		(hotspot_blob_part(w, pc_descs_end) - h->search.pc_descs) / HOTSPOT_PC_DESC_SIZE;
	bpf_loop(32, hotspot_bisect, &context, 0);
	return true;
}

static __always_inline bool hotspot_recall_site(struct interp_walker *w, __u64 key)
{
	if (!memo_get(w, key, 0))
		return false;
	hotspot_read_blob(w, w->memo[0]);
	w->hotspot.site_scope = w->memo[2];
	return w->hotspot.stamp == w->memo[1];
}

/*
 * Returns an enum hotspot_site_kind for the return address @pc. For an interrupted instruction,
 * pass one more than its address. In a blob, this also reads the blob and sets h->site_scope.
 */
__noinline int hotspot_find_site(struct interp_walker *w, __u64 pc)
{
	struct hotspot_walk *h;
	__u64 key;

	if (!w)
		return HOTSPOT_NO_SITE;
	h = &w->hotspot;
	if (hotspot_is_interpreter(w, pc))
		return HOTSPOT_INTERPRETER;
	if (pc == hotspot_vm(w)->call_stub_return)
		return HOTSPOT_CALL_STUB;

	key = hotspot_key(w, HOTSPOT_MEMO_SITE, pc);
	if (!hotspot_recall_site(w, key)) {
		if (!hotspot_search_site(w, pc))
			return HOTSPOT_NO_SITE;
		h->site_scope = h->search.after.scope;
		memo_put(w, key, 0, (__u64[]){ h->block, h->stamp, h->site_scope });
	}
	return h->is_nmethod ? HOTSPOT_COMPILED : HOTSPOT_STUB;
}
