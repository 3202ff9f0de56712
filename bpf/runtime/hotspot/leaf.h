/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Chooses the inlined methods of compiled code that has no PcDesc. By default only calls and
 * safepoint polls have one. The next is the best guess if the code runs into it, but not if it
 * loops or returns first. It may then be in any other inlined method, and a hot loop would be put
 * there.
 */
#pragma once

#include "bpf/runtime/hotspot/arch.h"

#define HOTSPOT_MAX_PATH 1024 /* bytes of code that are searched */
#define HOTSPOT_PATH_STRIDE 128

static __always_inline bool hotspot_is_poll(struct interp_walker *w, __s32 offset)
{
	return arch_hotspot_is_poll(hotspot_read_code(w, hotspot_blob_part(w, code) + offset));
}

/* This tries every offset, so on x86-64 it may take part of an instruction for a branch. */
static long hotspot_search_path(__u32 round, struct interp_walker **context)
{
	struct interp_walker *w = *context;
	struct hotspot_walk *h = &w->hotspot;
	__u64 at = h->path.length % HOTSPOT_PATH_STRIDE, code;
	__s32 jump, target;

	if (h->path.at >= (__u32)h->search.after.offset ||
	    (!at && !read_object(w->object, hotspot_blob_part(w, code) + h->path.at,
				 HOTSPOT_PATH_STRIDE + sizeof(code))))
		return 1;
	__builtin_memcpy(&code, (const __u8 *)w->object + at, sizeof(code));
	jump = arch_hotspot_branch(code);
	target = h->path.at + jump;
	h->path.at += ARCH_INSN_ALIGNMENT;
	h->path.length += ARCH_INSN_ALIGNMENT;
	h->path.returns = arch_hotspot_is_epilogue(code);
	if (jump < 0 && target >= 0 && (__u32)target < h->search.offset) {
		h->path.is_in_loop = true;
		h->path.has_poll |= target <= h->search.before.offset;
	}
	return h->path.returns;
}

/* Sets h->scope and h->skips_inlined, for the @pc that hotspot_search_site() was last given. */
static __always_inline void hotspot_follow_path(struct interp_walker *w)
{
	struct hotspot_walk *h = &w->hotspot;
	bool meets_poll;

	h->path.at = (h->search.offset - 1) / ARCH_INSN_ALIGNMENT * ARCH_INSN_ALIGNMENT;
	h->path.length = 0;
	h->path.is_in_loop = h->path.has_poll = h->path.returns = false;
	bpf_loop(HOTSPOT_MAX_PATH / ARCH_INSN_ALIGNMENT, hotspot_search_path, &w, 0);
	if (!h->path.is_in_loop && !h->path.returns)
		return;

	/* A JVM that describes all its code has PcDescs that are neither polls nor calls. */
	meets_poll = hotspot_is_poll(w, h->search.after.offset);
	if (h->scope && !meets_poll &&
	    !arch_hotspot_call_target(w, hotspot_blob_part(w, code) + h->search.after.offset))
		return;
	/* A loop's poll may be at its top. A counted loop has none, or one just outside it. */
	if (h->path.has_poll && hotspot_is_poll(w, h->search.before.offset))
		h->scope = h->search.before.scope;
	else
		h->skips_inlined = h->path.returns || !meets_poll;
}

/* @pc is as for hotspot_find_site(), which must have found it in an nmethod. */
__noinline int hotspot_choose_scope(struct interp_walker *w, __u64 pc)
{
	struct hotspot_walk *h;
	__u64 key;

	if (!w)
		return 0;
	h = &w->hotspot;
	key = hotspot_key(w, HOTSPOT_MEMO_LEAF, pc);
	if (memo_get(w, key, h->stamp)) {
		h->scope = w->memo[0];
		h->skips_inlined = w->memo[1];
		return 0;
	}
	if (h->search.pc != pc && !hotspot_search_site(w, pc))
		return 0;
	if (h->search.after.offset != (__s32)h->search.offset)
		hotspot_follow_path(w);
	memo_put(w, key, h->stamp, (__u64[]){ h->scope, h->skips_inlined, 0 });
	return 0;
}
