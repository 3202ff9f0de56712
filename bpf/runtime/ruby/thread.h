/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Finds the execution context (ec) of the fiber that the sampled thread is running, and whether the
 * thread is collecting garbage or waiting for the global VM lock (GVL).
 */
#pragma once

#include "bpf/runtime/ruby/object.h"

#define RUBY_MAX_STACK_WORDS (1 << 28)

/* The part of rb_ractor_t that holds running_ec, whose offset depends on the release and libc. */
#define RUBY_RUNNING_CONTEXT_START 256
#define RUBY_RUNNING_CONTEXT_WORDS 64
#define RUBY_QUEUE_TO_RUNNING_CONTEXT 40 /* from 3.3, the GVL's queue is just before running_ec */

/* Up to 3.2, this part of rb_ractor_t contains the GVL, whatever the size of a mutex. */
#define RUBY_LOCK_START 320
#define RUBY_LOCK_SIZE 224

#define RUBY_MARK_WORDS 96

/* The start of rb_execution_context_t. */
struct ruby_ec {
	__u64 stack;
	__u64 stack_words;
	__u64 cfp;
	__u64 tag;
	__u64 interrupts;
	__u64 fiber;
	__u64 thread;
};

/* The start of rb_thread_t. */
struct ruby_thread {
	__u64 unused[3];
	__u64 ractor;
	__u64 vm;
	__u64 more[2];
};

/*
 * Returns whether @address is an ec whose thread points back to it. Leaves the ec in w->object and
 * its thread in w->text.
 */
__noinline int ruby_read_context(struct interp_walker *w, __u64 address)
{
	const struct ruby_ec *context;

	if (!w)
		return false;
	context = (void *)w->object;
	return !bpf_probe_read_user(w->object, sizeof(*context), (void *)address) &&
	       context->stack_words < RUBY_MAX_STACK_WORDS &&
	       context->cfp - context->stack < context->stack_words * sizeof(__u64) &&
	       !bpf_probe_read_user(w->text, sizeof(struct ruby_thread), (void *)context->thread) &&
	       field(__u64, w->text, w->layout.ruby.thread_context) == address;
}

/* Tests one TLS word. From 3.3, ruby_current_ec is not exported, so its value must identify it. */
static long ruby_try_slot(__u32 index, struct interp_walker **context)
{
	struct interp_walker *w = *context;
	__u64 slot = w->ruby.search.at++;

	if (!ruby_read_context(w, read_word(w, w->ruby.tls + slot * sizeof(__u64))))
		return 0;
	w->ruby_cache.process.context_slot = slot + 1;
	return 1;
}

/* Searches for the symbol table and for ruby_current_ec. Returns whether the latter is known. */
__noinline int ruby_learn_process(struct interp_walker *w)
{
	if (!w)
		return false;
	w->ruby.search.at = 0;
	if (!w->ruby_cache.process.symbol_table)
		bpf_loop(RUBY_MAX_SYMBOL_TABLES, ruby_try_symbol_table, &w, 0);
	w->ruby.search.at = 0;
	if (!w->ruby_cache.process.context_slot)
		bpf_loop(w->layout.ruby.tls.size / sizeof(__u64), ruby_try_slot, &w, 0);
	return w->ruby_cache.process.context_slot != 0;
}

/*
 * Returns whether the ec @context is collecting garbage. The during_gc flag is process-wide, so the
 * ec must also be its ractor's running_ec, and no other ractor may hold the VM lock.
 */
__noinline int ruby_is_collecting(struct interp_walker *w, __u64 context, __u64 ractor)
{
	__u64 owner;

	if (!w || !w->ruby.gc.is_running)
		return false;
	owner = read_word(w, w->ruby.vm + w->layout.ruby.vm_lock_owner);
	if (owner && owner != ractor)
		return false;
	bpf_probe_read_user(w->window, RUBY_RUNNING_CONTEXT_WORDS * sizeof(__u64),
			    (void *)(ractor + RUBY_RUNNING_CONTEXT_START));
	for (__u32 i = 0; i < RUBY_RUNNING_CONTEXT_WORDS; i++)
		if (w->window[i] == context)
			return true;
	return false;
}

/*
 * Marks the sample if its thread is waiting for the GVL. A waiter sleeps on a condition variable of
 * its own, but is linked into the GVL's queue. Up to 3.2, a thread that has just yielded the GVL
 * first waits on a futex inside the GVL, until another thread has taken over.
 */
__noinline int ruby_check_for_lock(struct scratch *scratch, __u64 thread, __u64 ractor)
{
	struct interp_walker *w;
	__u64 node, next;

	if (!scratch)
		return 0;
	w = &scratch->walker;
	node = thread + w->layout.ruby.thread_queue;
	next = read_word(w, node);
	if (next && next != node && read_word(w, next + sizeof(next)) == node)
		scratch->sample.state = WAIT_LOCK;
	if (w->layout.ruby.yields_in_lock)
		check_for_lock(scratch, ractor + RUBY_LOCK_START, RUBY_LOCK_SIZE);
	return 0;
}

static long ruby_try_running_context(__u32 index, struct interp_walker **context)
{
	struct interp_walker *w = *context;
	__u64 offset = RUBY_RUNNING_CONTEXT_START + w->ruby.search.at++ * sizeof(__u64);

	if (!ruby_read_context(w, read_word(w, w->ruby.search.values + offset)))
		return 0;
	w->ruby_cache.process.lock_queue = offset - RUBY_QUEUE_TO_RUNNING_CONTEXT;
	return 1;
}

/*
 * Records the addresses of the GVL's wait queue and of this thread's node. The queue's offset
 * changes between patch releases, so it is found by a search for running_ec. Overwrites w->object.
 */
__noinline int ruby_find_lock_queue(struct interp_walker *w, __u64 thread, __u64 ractor)
{
	if (!settings.waits || !w || w->layout.ruby.yields_in_lock)
		return 0;
	w->ruby.search = (struct ruby_search){ .values = ractor };
	if (!w->ruby_cache.process.lock_queue)
		bpf_loop(RUBY_RUNNING_CONTEXT_WORDS, ruby_try_running_context, &w, 0);
	if (w->ruby_cache.process.lock_queue)
		w->thread.lock_queue = ractor + w->ruby_cache.process.lock_queue;
	w->thread.lock_node = thread + w->layout.ruby.thread_queue;
	return 0;
}

/*
 * Returns the detail of an ITEM_FIBER: a value that changes when the fiber has been switched out.
 * Ruby does not count fiber switches. But a fiber scheduler runs on the root fiber, and nearly
 * always changes the values around the top of that fiber's VM stack, so those values are hashed.
 */
__noinline __u32 ruby_mark_fiber(struct interp_walker *w, __u64 address, __u64 fiber, __u64 thread)
{
	const struct ruby_ec *context;
	__u64 root, start, hash = 0;

	if (!w)
		return FIBER_UNMARKED;
	context = (void *)w->window;
	root = read_word(w, thread + w->layout.ruby.thread_root_fiber);
	if (!root || root == fiber)
		return FIBER_ROOT;
	root += address - fiber; /* every rb_fiber_t embeds its ec at the same offset */
	if (bpf_probe_read_user(w->window, sizeof(*context), (void *)root) ||
	    context->thread != thread)
		return FIBER_UNMARKED;
	start = read_word(w, context->cfp + sizeof(__u64)) - RUBY_MARK_WORDS / 2 * sizeof(__u64);
	bpf_probe_read_user(w->window, RUBY_MARK_WORDS * sizeof(__u64),
			    (void *)(start > context->stack ? start : context->stack));
	for (__u32 i = 0; i < RUBY_MARK_WORDS; i++)
		hash = mix(hash, w->window[i]);
	return hash | FIBER_MARKED;
}
