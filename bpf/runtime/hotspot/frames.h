/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Reads and checks the two kinds of frame that have a frame pointer: interpreted, and the call
 * stub's. */
#pragma once

#include "bpf/runtime/hotspot/method.h"

/* The slots of an interpreter's frame, in bytes from its frame pointer. */
#define HOTSPOT_SENDER_SP (-8)
#define HOTSPOT_METHOD (-24)

/* An interpreted method has up to 65535 variables, and as many operands. */
#define HOTSPOT_MAX_FRAME_SIZE (1 << 20)

/* How far above the call stub's frame its caller keeps the JavaCallWrapper. */
#define HOTSPOT_MAX_WRAPPER_DISTANCE 4096

#define HOTSPOT_NO_INDEX (-1)

static __always_inline __u64 hotspot_code_address(struct interp_walker *w, __u64 pc)
{
	return arch_code_address(pc, w->hotspot.address_bits);
}

static __always_inline __s64 hotspot_bcp_slot(struct interp_walker *w)
{
	return w->layout.hotspot.bcp_slot;
}

/* Whether a frame whose record is at @record can follow the last. */
static __always_inline bool hotspot_is_next(struct interp_walker *w, __u64 record)
{
	return record % sizeof(__u64) == 0 &&
	       record - w->hotspot.floor - 1 < 2ULL * HOTSPOT_MAX_FRAME_SIZE;
}

/*
 * Reads the method of the interpreter's frame at @fp, and returns its bytecode index. Returns
 * HOTSPOT_NO_INDEX if that is no such frame: its bytecode pointer must lie in its method.
 */
__noinline int hotspot_read_interpreted(struct interp_walker *w, __u64 fp)
{
	struct hotspot_walk *h;
	__u64 bcp;

	if (!w || !hotspot_is_next(w, fp))
		return HOTSPOT_NO_INDEX;
	h = &w->hotspot;
	bcp = frame_slot(w, fp + hotspot_bcp_slot(w));
	if (!hotspot_read_method(w, frame_slot(w, fp + HOTSPOT_METHOD)))
		return HOTSPOT_NO_INDEX;
	if (!h->bytecode_size) /* a native method */
		return !bcp || bcp == h->bytecode ? 0 : HOTSPOT_NO_INDEX;
	return bcp - h->bytecode < h->bytecode_size ? (int)(bcp - h->bytecode) : HOTSPOT_NO_INDEX;
}

/* Returns the JavaCallWrapper of the call stub's frame at @fp, or 0 if that is no such frame. */
static __always_inline __u64 hotspot_wrapper_of(struct interp_walker *w, __u64 fp)
{
	__u64 wrapper =
		hotspot_is_next(w, fp) ? stack_word(w, fp + w->layout.hotspot.wrapper_slot) : 0;

	return wrapper - fp - 1 < HOTSPOT_MAX_WRAPPER_DISTANCE ? wrapper : 0;
}
