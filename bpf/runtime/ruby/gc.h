/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * The state of Ruby's garbage collector, which says for how long an address keeps its meaning.
 *
 * Reading a frame's names takes some twenty reads, so they are cached by address. An object that is
 * on a stack cannot be freed or moved before the next collection, and an old one not before the
 * next major collection. A cycle is a number that stays the same for one of those two spans.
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

/* Fills in w->ruby.gc. Its cycles stay 0 if objects are being moved, or if that is not known. */
__noinline int ruby_read_gc(struct interp_walker *w)
{
	const struct ruby_gc_counts *counts;
	struct ruby_gc *gc;
	__u64 objspace, flags;

	if (!w || !w->layout.ruby.vm_objspace)
		return 0;
	counts = (void *)w->window;
	gc = &w->ruby.gc;
	objspace = read_word(w, w->ruby.vm + w->layout.ruby.vm_objspace);
	flags = read_word(w, objspace + w->layout.ruby.objspace_flags);
	gc->is_running = flags & RUBY_DURING_GC;
	gc->is_marking = (flags & RUBY_GC_MODE) == RUBY_GC_MARKING;
	if (flags & RUBY_DURING_COMPACTION || !w->layout.ruby.objspace_count ||
	    bpf_probe_read_user(w->window, sizeof(*counts),
				(void *)(objspace + w->layout.ruby.objspace_count -
					 __builtin_offsetof(struct ruby_gc_counts, total))) ||
	    counts->minor + counts->major != counts->total)
		return 0;
	/* Marking may yet miss an object that is seen while it goes on, so it is a cycle itself. */
	gc->minor_cycle = counts->total << 2 | (gc->is_marking ? 3 : 1);
	gc->major_cycle = counts->major << 2 | 2;
	return 0;
}

/* The longest cycle that an object with these flags, which is now in use, is sure to outlive. */
static __always_inline __u64 ruby_safe_cycle(const struct interp_walker *w, __u64 flags)
{
	bool is_old = !(~flags & w->layout.ruby.old_flags);

	return is_old && !w->ruby.gc.is_marking ? w->ruby.gc.major_cycle : w->ruby.gc.minor_cycle;
}

static __always_inline bool ruby_is_in_cycle(const struct interp_walker *w, __u64 cycle)
{
	return cycle && (cycle == w->ruby.gc.major_cycle || cycle == w->ruby.gc.minor_cycle);
}
