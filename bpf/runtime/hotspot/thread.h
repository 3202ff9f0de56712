/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Finds the JVM's object for the sampled thread. Every release stores it under a pthread key, and
 * both glibc and musl keep the first keys' values near the thread pointer. The right word there
 * points to a Thread whose stack is this one.
 */
#pragma once

#include "bpf/runtime/hotspot/arch.h"

#define HOTSPOT_TLS_WORDS 512
#define HOTSPOT_MIN_ADDRESS 65536

static __always_inline bool hotspot_try_thread(struct interp_walker *w, __u64 thread)
{
	const struct hotspot_layout *layout = &w->layout.hotspot;
	__u64 base, size;

	if (thread < HOTSPOT_MIN_ADDRESS || thread % sizeof(__u64))
		return false;
	base = read_word(w, thread + layout->thread_stack_base);
	if (base % STACK_PAGE_SIZE || base <= w->regs.r[ARCH_REG_SP])
		return false;
	size = read_word(w, thread + layout->thread_stack_size);
	if (size % STACK_PAGE_SIZE || size >> 32 || base - w->regs.r[ARCH_REG_SP] > size)
		return false;
	w->hotspot.thread = thread;
	return true;
}

static long hotspot_try_slot(__u32 round, struct interp_walker **context)
{
	struct interp_walker *w = *context;
	__s32 offset = ARCH_HOTSPOT_TLS_START + w->hotspot.thread_slot++ * sizeof(__u64);

	if (!hotspot_try_thread(w, stack_word(w, w->thread.pointer + offset)))
		return 0;
	hotspot_vm(w)->thread_offset = offset;
	return 1;
}

/* Sets h->thread, which may also be one of the JVM's threads that run no Java. */
__noinline int hotspot_find_thread(struct interp_walker *w)
{
	struct interp_walker *context = w;

	if (!w)
		return false;
	if (w->hotspot.thread ||
	    hotspot_try_thread(w, read_word(w, w->thread.pointer + hotspot_vm(w)->thread_offset)))
		return true;
	w->hotspot.thread_slot = 0;
	bpf_loop(HOTSPOT_TLS_WORDS, hotspot_try_slot, &context, 0);
	w->window_size = 0;
	return w->hotspot.thread != 0;
}
