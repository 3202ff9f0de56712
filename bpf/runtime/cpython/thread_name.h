/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Reads the name of a threading.Thread. The outermost frame of such a thread is that of
 * Thread._bootstrap(), whose "self" is the Thread, and keeps it alive. So no table from IDs to
 * objects is needed, and nothing that is kept from one sample to the next can go stale.
 */
#pragma once

#include "bpf/runtime/cpython/attribute.h"
#include "bpf/runtime/cpython/thread.h"

/* Text as little-endian words. */
#define CPYTHON_BOOTSTRAP_END 0x7061727473746f6fULL /* "ootstrap" */
#define CPYTHON_NAME 0x656d616e5fULL		    /* "_name" */
#define CPYTHON_IDENT 0x746e6564695fULL		    /* "_ident" */

#define CPYTHON_DIGIT_BITS 30

/* Returns the "self" of the outermost frame of a finished walk, if that is _bootstrap(); or 0. */
static __always_inline __u64 cpython_thread_object(struct interp_walker *w)
{
	const struct cpython_layout *layout = &w->layout.cpython;
	__u64 size = layout->frames < CPYTHON_FLAGGED_FRAMES ? sizeof("_bootstrap") - 1 :
							       sizeof("Thread._bootstrap") - 1;

	if (!cpython_string_ends(w, read_word(w, w->cpython.code.address + layout->code_name), size,
				 CPYTHON_BOOTSTRAP_END))
		return 0;
	return read_word(w, w->cpython.last_frame + layout->frame_locals) & ~3ULL;
}

/*
 * Returns whether the Thread's _ident is the sampled thread's pthread_self(). It is not if a
 * library such as gevent runs the Thread as a greenlet, on a thread that has a name of its own.
 */
static __always_inline bool cpython_is_own_thread(struct interp_walker *w)
{
	struct cpython_cache *cache = &w->cpython_cache;
	__u64 digits;

	cache->ident_hint =
		cpython_find_attribute(w, CPYTHON_IDENT, sizeof("_ident") - 1, cache->ident_hint);
	digits = read_word(w, read_word(w, w->cpython_cache.attributes.slot) +
				      w->layout.cpython.int_digits);
	return w->thread.pointer - ((__u32)digits | digits >> 32 << CPYTHON_DIGIT_BITS) <=
	       MAX_PTHREAD_SIZE;
}

/*
 * Call this after a walk that has reached the outermost frame. If it returns true, w->code_id is
 * that of the name, and w->word is the address of the Thread.
 */
__noinline int cpython_read_thread_name(struct interp_walker *w)
{
	struct cpython_cache *cache;
	__u64 thread, name;

	if (!w)
		return false;
	cache = &w->cpython_cache;
	thread = cpython_thread_object(w);
	if (!thread || !cpython_open_attributes(w, thread) || !cpython_is_own_thread(w))
		return false;
	cache->name_hint =
		cpython_find_attribute(w, CPYTHON_NAME, sizeof("_name") - 1, cache->name_hint);
	name = read_word(w, cache->attributes.slot);
	if (!cpython_is_string(w, name) || !cpython_hash_string(w, name))
		return false;
	if (!set_thread_name(w, w->word) &&
	    !(cpython_add_string(w, CODE_NAME, name) && send_note(w)))
		return false;
	/* Another thread may have renamed this one meanwhile, and freed the string. */
	if (read_word(w, cache->attributes.slot) != name)
		return false;
	w->word = thread;
	return true;
}
