/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Caches, for each call site in generated code, where its guard is and which constants of that
 * guard are the IDs of the inlined calls. A site in a generator is not cached, since a generator's
 * ID is no constant.
 *
 * PyPy frees traces, and often puts a new trace and its guards at the very same addresses. So a hit
 * follows the pointers again, from the GC table to the guard and on to each ID. A checksum covers
 * the rest of what the entry was derived from: the code before the return address, the guard's
 * position and numbering, and the function that the trace was compiled for. It covers the entry
 * too, which another CPU may be writing.
 */
#pragma once

#include "bpf/runtime/pypy/spans.h"

#define PYPY_SITE_BITS 9
#define PYPY_SUM_STEP 64 /* bytes */

static struct pypy_site pypy_sites[1 << PYPY_SITE_BITS] CACHE_ALIGNED;

/* The input of a checksum, which is put together in w->window. */
struct pypy_site_facts {
	struct pypy_site site;
	__u64 guard;
	__u64 position;
	__u64 loop;
	__u64 owner;
	__u8 code[96]; /* which ends at a multiple of PYPY_SUM_STEP */
	__u64 numbering[PYPY_MAX_NUMBERING / PYPY_SUM_STEP + 1][PYPY_SUM_STEP / sizeof(__u64)];
};

/* The innermost frame's guard is chosen by stricter rules, so it has entries of its own. */
static __always_inline __u64 pypy_site_key(const struct pypy_walk *walk)
{
	return mix(walk->process + (walk->nr_entries == 1), walk->jit.pc);
}

static __always_inline struct pypy_site *pypy_cached_site(__u64 key)
{
	return &pypy_sites[key >> (64 - PYPY_SITE_BITS)];
}

static long pypy_sum_facts(__u32 step, struct interp_walker **context)
{
	struct interp_walker *w = *context;
	/* The modulo is for the verifier. */
	const __u64 *words = (void *)w->window + (__u64)step * PYPY_SUM_STEP % INTERP_WINDOW_SIZE;
	__u64 sum = w->word;

#pragma unroll
	for (__u32 i = 0; i < PYPY_SUM_STEP / sizeof(*words); i++)
		sum = mix(sum, words[i]);
	w->word = sum;
	return 0;
}

/*
 * Returns the checksum of w->pypy.site as the process is now, or 0 if that cannot be read. Also
 * sets the walk's owner, and the constants of the next guard.
 */
__noinline __u64 pypy_sum_site(struct interp_walker *w)
{
	struct pypy_site_facts *facts;
	struct pypy_walk *walk;
	__u64 size;

	if (!w)
		return 0;
	walk = &w->pypy;
	facts = (void *)w->window;
	facts->site = walk->site;
	facts->site.sum = pypy_site_key(walk);
	facts->owner = walk->owner = pypy_owner(w, walk->site.spans);
	facts->guard = pypy_read_guard(w, read_word(w, walk->site.slot));
	facts->position = pypy_guard_field(w, position);
	facts->loop = pypy_guard_field(w, loop);
	walk->next.constants = pypy_guard_field(w, constants);
	size = walk->site.numbering_size;
	opaque(size); /* for the verifier, which must see the bound below */
	if (!facts->guard || size > PYPY_MAX_NUMBERING)
		return 0;
	__builtin_memset(&facts->numbering[size / PYPY_SUM_STEP], 0, PYPY_SUM_STEP);
	if (bpf_probe_read_user(facts->code, sizeof(facts->code),
				(void *)walk->jit.pc - sizeof(facts->code)) ||
	    bpf_probe_read_user(facts->numbering, size,
				(void *)pypy_guard_field(w, numbering) + sizeof(struct pypy_array)))
		return 0;
	w->word = 0;
	size += offsetof(struct pypy_site_facts, numbering);
	bpf_loop(size / PYPY_SUM_STEP + 1, pypy_sum_facts, &w, 0);
	return w->word;
}

static long pypy_recall_call(__u32 step, struct interp_walker **context)
{
	struct interp_walker *w = *context;
	struct pypy_walk *walk = &w->pypy;
	__u32 call = walk->calls.count;
	__u64 id = pypy_value(w, &walk->next, walk->site.ids[call % PYPY_SITE_CALLS]);

	if (!pypy_is_id(id))
		return 1;
	pypy_call(&walk->calls, walk->calls.count++) = id;
	return 0;
}

/* Lists the current frame's calls from the cache, and returns whether they were there. */
static __always_inline bool pypy_recall_site(struct interp_walker *w)
{
	struct pypy_walk *walk = &w->pypy;
	struct pypy_site *site = &walk->site;
	__u64 key = pypy_site_key(walk);

	if (walk->jit.is_running || walk->chain.is_needed)
		return false;
	*site = *pypy_cached_site(key);
	if (site->tag == (__u32)key && site->sum && site->sum == pypy_sum_site(w)) {
		bpf_loop(site->count, pypy_recall_call, &w, 0);
		if (walk->calls.count == site->count)
			return true;
	}
	walk->calls.count = walk->owner = 0;
	return false;
}

/* Caches the calls that were just listed from the next guard, which the GC table has at @slot. */
static __always_inline void pypy_remember_site(struct interp_walker *w, __u64 slot)
{
	struct pypy_walk *walk = &w->pypy;
	struct pypy_site *site = &walk->site;
	__u64 key = pypy_site_key(walk);

	if (walk->calls.count > PYPY_SITE_CALLS)
		return;
	site->slot = slot;
	site->spans = pypy_first_span(&walk->jit);
	site->tag = key;
	site->numbering_size = walk->next.at;
	site->count = walk->calls.count;
	__builtin_memcpy(site->ids, walk->next.ids, sizeof(site->ids));
	site->sum = pypy_sum_site(w);
	*pypy_cached_site(key) = *site;
}
