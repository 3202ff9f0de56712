/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Reads the native stack through w->window, for a walker whose frames lie on it. */
#pragma once

#include "bpf/runtime/interp.h"

/* The window starts this far below a missed address, so that it covers an interpreter's frame. */
#define STACK_WINDOW_LEAD 128

/* Puts a word of the stack in w->word, or 0. The window only ever moves towards the root. */
__noinline int load_stack_word(struct interp_walker *w, __u64 address)
{
	__u64 lead = address % INTERP_WINDOW_SIZE, size;

	if (!w)
		return 0;
	if (address % sizeof(__u64) || (w->window_size && address < w->window_start)) {
		read_word(w, address);
		return 0;
	}
	if (address - w->window_start >= w->window_size) {
		w->window_start = address - (lead < STACK_WINDOW_LEAD ? lead : STACK_WINDOW_LEAD);
		size = INTERP_WINDOW_SIZE - w->window_start % INTERP_WINDOW_SIZE;
		w->window_size = size;
		/* A failed read leaves zeroes, and a wrong guess must not pin the window. */
		if (bpf_probe_read_user(w->window, size, (void *)w->window_start))
			w->window_size = 0;
	}
	w->word = w->window[(address - w->window_start) % INTERP_WINDOW_SIZE / sizeof(__u64)];
	return 0;
}

static __always_inline __u64 stack_word(struct interp_walker *w, __u64 address)
{
	load_stack_word(w, address);
	return w->word;
}

/* The same, for the reads that every frame makes: faster, but more to verify. */
static __always_inline __u64 frame_slot(struct interp_walker *w, __u64 address)
{
	__u64 offset = address - w->window_start;

	if (offset >= w->window_size)
		return stack_word(w, address);
	return w->window[offset % INTERP_WINDOW_SIZE / sizeof(__u64)];
}
