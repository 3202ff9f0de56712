/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Finds the thread-local variables of the runtime's file. */
#pragma once

#include "bpf/runtime/interp.h"

#define MAX_STATIC_TLS_OFFSET (1 << 28)

/* Returns the address of the sampled thread's block. */
static __always_inline __u64 find_tls_block(struct interp_walker *w, const struct tls_block *tls)
{
	__u64 word = tls->model == TLS_FIXED ? 0 : read_word(w, w->bias + tls->word);

	if (tls->model == TLS_DESCRIPTOR &&
	    word + MAX_STATIC_TLS_OFFSET > 2 * MAX_STATIC_TLS_OFFSET)
		word = read_word(w, word);
	else if (tls->model != TLS_MODULE)
		return w->thread.pointer + tls->offset + word;
	if (!word) /* module 0 stands for static TLS, and the next word holds the offset */
		return w->thread.pointer + tls->offset +
		       read_word(w, w->bias + tls->word + sizeof(word));
	return read_word(w,
			 read_word(w, w->thread.pointer + tls->vector) + word * tls->vector_stride);
}
