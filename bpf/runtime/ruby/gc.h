/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Reads the state of Ruby's garbage collector (the objspace), which tells how long an address keeps
 * referring to the same object.
 *
 * A frame's names take about twenty reads, so they are cached by address. An object that is on a
 * stack cannot be freed or moved before the next collection, and an old object not before the next
 * major collection. A "cycle" is a number that identifies one such period: the minor cycle changes
 * with every collection, and the major cycle with every major collection.
 */
#pragma once

#include "bpf/runtime/ruby/object.h"

#define RUBY_GC_MODE 0x3
#define RUBY_GC_MARKING 1
#define RUBY_DURING_GC 0x20
#define RUBY_DURING_COMPACTION 0x40

struct ruby_gc_counts {
	__u64 minor;
	__u64 major;
	__u64 unused[5];
	__u64 total;
};

/*
 * Fills in w->ruby.gc. Both cycles stay 0, which disables the cache, during compaction or if the
 * collector's counts cannot be read.
 */
__noinline int ruby_read_gc(struct interp_walker *w)
{
	const struct ruby_gc_counts *counts;
	struct ruby_gc *gc;
	__u64 objspace, flags;

	if (!w || !w->layout.ruby.vm_objspace)
		return 0;
	counts = (void *)w->window;
	gc = &w->ruby.gc;
	objspace = w->ruby_cache.process.objspace ?:
			   read_word(w, w->ruby.vm + w->layout.ruby.vm_objspace);
	w->ruby_cache.process.objspace = objspace;
	flags = read_word(w, objspace + w->layout.ruby.objspace_flags);
	gc->is_running = flags & RUBY_DURING_GC;
	gc->is_marking = (flags & RUBY_GC_MODE) == RUBY_GC_MARKING;
	if (flags & RUBY_DURING_COMPACTION || !w->layout.ruby.objspace_count ||
	    bpf_probe_read_user(w->window, sizeof(*counts),
				(void *)(objspace + w->layout.ruby.objspace_count -
					 __builtin_offsetof(struct ruby_gc_counts, total))) ||
	    counts->minor + counts->major != counts->total)
		return 0;
	/* An object that is in use during marking may still be swept: marking is its own cycle. */
	gc->minor_cycle = counts->total << 2 | (gc->is_marking ? 3 : 1);
	gc->major_cycle = counts->major << 2 | 2;
	return 0;
}

/* Returns the longest cycle that an object with @flags, which is in use now, is sure to survive. */
static __always_inline __u64 ruby_safe_cycle(const struct interp_walker *w, __u64 flags)
{
	bool is_old = !(~flags & w->layout.ruby.old_flags);

	return is_old && !w->ruby.gc.is_marking ? w->ruby.gc.major_cycle : w->ruby.gc.minor_cycle;
}

static __always_inline bool ruby_is_in_cycle(const struct interp_walker *w, __u64 cycle)
{
	return cycle && (cycle == w->ruby.gc.major_cycle || cycle == w->ruby.gc.minor_cycle);
}
