/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * The operations of unwinder.h as BPF implements them, on the memory of the current task.
 *
 * Much of the cost of reading user memory is the same for any size, so the stack is read through a
 * window. It takes all that is left of the stack if that fits, and otherwise the rest of a page.
 */
#pragma once

#include "bpf/unwind/table.h"
#include "bpf/unwind/unwinder.h"

/*
 * The window starts this far below a missed address, since saved registers lie just below a return
 * address and are read after it.
 */
#define WINDOW_LEAD 64

static __always_inline __u64 window_word(const struct unwinder *u, __u64 offset)
{
	return u->wide_window.words[offset % WINDOW_SIZE / sizeof(__u64)];
}

static __always_inline bool read_window(struct unwinder *u, __u64 address, __u64 *value)
{
	__u64 offset = address - u->window.address;

	if (offset >= u->window_size || offset % sizeof(*value))
		return false;
	*value = window_word(u, offset);
	return true;
}

static __always_inline bool fill_window(struct unwinder *u, __u64 size)
{
	opaque(size); /* for the verifier, which must see the bound below */
	if (size > WINDOW_SIZE ||
	    bpf_probe_read_user(u->wide_window.words, size, (void *)u->window.address))
		return false;
	u->window_size = size;
	return true;
}

/*
 * Reads from the window's address to the top of the stack, if that is near. An untouched page makes
 * the read fail, at the cost of a fault, so a stack on which it has failed is not tried again.
 */
static __always_inline bool fill_window_to_top(struct unwinder *u, __u64 address)
{
	__u64 size = (u->stack_top + TOP_MARGIN - u->window.address) & -sizeof(__u64);

	if (address >= u->stack_top || size > WINDOW_SIZE || u->stack_top == u->sparse_stack_top)
		return false;
	if (fill_window(u, size))
		return true;
	u->sparse_stack_top = u->stack_top;
	return false;
}

/*
 * Puts the word at @address in u->word, and moves the window there unless the address is unaligned
 * or behind the walk.
 *
 * For the verifier: this is a global function, which is checked once for the step's two dozen
 * reads. The call costs little, since the step runs mostly when the window has to move.
 */
__noinline int read_stack(struct unwinder *u, __u64 address)
{
	__u64 lead = address % STACK_PAGE_SIZE;

	if (!u)
		return false;
	if (read_window(u, address, &u->word))
		return true;
	if (address % sizeof(__u64) || (u->window_size && address < u->state.regs.r[ARCH_REG_SP]))
		return !bpf_probe_read_user(&u->word, sizeof(u->word), (void *)address);

	if (lead > WINDOW_LEAD)
		lead = WINDOW_LEAD;
	u->window.address = address - lead;
	u->window_size = 0;
	if (!fill_window_to_top(u, address) &&
	    !fill_window(u, STACK_PAGE_SIZE - u->window.address % STACK_PAGE_SIZE))
		return false;
	u->word = window_word(u, lead);
	return true;
}

static __always_inline bool unwind_read(struct unwinder *u, __u64 address, __u64 *value)
{
	if (!read_stack(u, address))
		return false;
	*value = u->word;
	return true;
}

static __always_inline bool unwind_read_signal_context(struct unwinder *u, __u64 address)
{
	return !bpf_probe_read_user(&u->signal_context, sizeof(u->signal_context), (void *)address);
}

static __always_inline __u64 unwind_read_code(struct unwinder *u, __u64 address)
{
	bpf_probe_read_user(&u->word, sizeof(u->word), (void *)address); /* zeroes it on failure */
	return u->word;
}

static __always_inline bool unwind_table_rule(struct unwinder *u, __u64 address,
					      struct unwind_rule *rule)
{
	if (!find_table_rule(u, address))
		return false;
	*rule = u->found;
	return true;
}

/* A runtime enters generated code from only a few places, so the code read there is cached. */
static __always_inline __u64 unwind_read_runtime_code(struct unwinder *u,
						      const struct jit_runtime *jit, __u64 address)
{
	struct cached_code *cached;

	if (address - jit->start >= jit->size)
		return 0;
	cached = &u->runtime_code[hash_bits(address, RUNTIME_CODE_BITS)];
	if (cached->address != address || cached->version != u->code.version || !cached->code)
		*cached = (struct cached_code){ address, unwind_read_code(u, address),
						u->code.version };
	return cached->code;
}
