/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Finds the guards around a PC in PyPy's generated code.
 *
 * A piece of code starts with a table of the objects that it refers to. Its guards are among them,
 * in the order of the code, and each has its position until a bridge is attached to it.
 */
#pragma once

#include "bpf/runtime/pypy/code.h"
#include "bpf/runtime/pypy/jit.h"

#define PYPY_MAX_TABLE_STEPS 512
#define PYPY_ADDRESS_BITS 48
#define PYPY_BRANCH_SEARCH_SIZE 1024

/* A ResumeGuardDescr, from behind its header and the layout's guard_padding. */
struct pypy_guard {
	__u64 position;
	__u64 locations;
	__u64 vector_info[ARCH_PYPY_HAS_VECTORS];
	__u64 loop;
	__u64 status;
	union {
		__u64 constants;
		__u64 original; /* in a guard that shares resume data, which ends here */
	};
	__u64 numbering;
	__u64 pending_fields;
	__u64 virtuals;
	__u64 driver; /* only in the guard of a call */
};

enum pypy_object_kind {
	PYPY_BEYOND_TABLE,
	PYPY_NO_GUARD, /* or one that has lost its position */
	/* It resumes where an earlier guard does, so it tells nothing of its own position. */
	PYPY_SHARING_GUARD,
	PYPY_OWN_GUARD,
	/* It follows a call that may run Python code, for which the chain of frames is made whole.
	 */
	PYPY_CALL_GUARD,
};

#define pypy_guard_offset(w, member)                                   \
	(sizeof(struct pypy_header) + (w)->layout.pypy.guard_padding + \
	 offsetof(struct pypy_guard, member))
#define pypy_guard_field(w, member) field(__u64, (w)->object, pypy_guard_offset(w, member))

/* Reads the start of an object into w->object, from wherever the collector has moved it. */
static __always_inline __u64 __pypy_read_object(struct interp_walker *w, __u64 address, __u64 size)
{
	if (!address || !read_object(w->object, address, size))
		return 0;
	if (w->object[0] != PYPY_MOVED)
		return address;
	address = w->object[1];
	return read_object(w->object, address, size) ? address : 0;
}

__noinline __u64 pypy_read_object(struct interp_walker *w, __u64 address, __u64 size)
{
	return w ? __pypy_read_object(w, address, size) : 0;
}

static __always_inline __u64 pypy_read_guard(struct interp_walker *w, __u64 address)
{
	return pypy_read_object(w, address, pypy_guard_offset(w, driver) + sizeof(__u64));
}

/* Any guard passes for PYPY_SHARING_GUARD here. The machine code after the table points nowhere. */
static __always_inline enum pypy_object_kind pypy_look_at(struct interp_walker *w, __s32 index)
{
	struct pypy_guard_search *table = &w->pypy.table;
	const struct pypy_jit_search *jit = &w->pypy.jit;
	__u64 object = index < 0 ? 0 : read_word(w, jit->start + index * 8ULL);

	if (!object || object % sizeof(__u64) || object >> PYPY_ADDRESS_BITS)
		return PYPY_BEYOND_TABLE;
	/* A prebuilt object may be in a page that the process has never touched. */
	table->guard = pypy_read_guard(w, object);
	if (!table->guard)
		return PYPY_NO_GUARD;
	table->position = pypy_guard_field(w, position);
	return table->position - jit->start < jit->code_size && pypy_guard_field(w, loop) ?
		       PYPY_SHARING_GUARD :
		       PYPY_NO_GUARD;
}

/* Tells the kinds of guard apart. A driver is prebuilt, so it lies in PyPy's own file. */
static __always_inline enum pypy_object_kind pypy_classify(struct interp_walker *w, __s32 index)
{
	enum pypy_object_kind kind = pypy_look_at(w, index);

	if (kind != PYPY_SHARING_GUARD ||
	    read_word(w, pypy_guard_field(w, original) + pypy_guard_offset(w, loop)) ==
		    pypy_guard_field(w, loop))
		return kind;
	return pypy_guard_field(w, driver) - w->bias < w->layout.pypy.bss_end ? PYPY_CALL_GUARD :
										PYPY_OWN_GUARD;
}

/* A binary search that goes on from each middle to the first object with a position. */
static long pypy_bisect_table(__u32 step, struct interp_walker **context)
{
	struct interp_walker *w = *context;
	struct pypy_guard_search *table = &w->pypy.table;
	enum pypy_object_kind kind = PYPY_BEYOND_TABLE;

	if (table->low >= table->high)
		return 1;
	if ((__u32)table->at < table->high)
		kind = pypy_look_at(w, table->at++);
	if (kind == PYPY_NO_GUARD)
		return 0;
	if (kind != PYPY_BEYOND_TABLE && table->position < table->wanted)
		table->low = table->at;
	else
		table->high = table->middle;
	table->at = table->middle = (table->low + table->high) / 2;
	return 0;
}

/*
 * A guard in a slow path lies behind its successors, and so the binary search may have ended too
 * early. A guard on the wrong side of the PC is therefore passed over.
 */
static long pypy_scan_table(__u32 step, struct interp_walker **context)
{
	struct interp_walker *w = *context;
	struct pypy_guard_search *table = &w->pypy.table;

	table->kind = pypy_classify(w, table->at);
	if (!ARCH_PYPY_GUARD_SIZE && table->kind != PYPY_BEYOND_TABLE &&
	    (table->position < w->pypy.jit.pc) == (table->direction > 0))
		table->kind = PYPY_NO_GUARD;
	if (table->kind == PYPY_BEYOND_TABLE || table->kind >= table->wanted)
		return 1;
	table->at += table->direction;
	return 0;
}

/* Moves from index @from to the nearest guard of at least that kind, and returns whether there is
 * one. */
__noinline int pypy_seek_guard(struct interp_walker *w, __s32 from, __s32 direction, __u32 kind)
{
	if (!w)
		return false;
	w->pypy.table.at = from;
	w->pypy.table.direction = direction;
	w->pypy.table.wanted = kind;
	bpf_loop(PYPY_MAX_TABLE_STEPS, pypy_scan_table, &w, 0);
	return w->pypy.table.kind >= kind;
}

/* Looks for the next branch to a failure stub. The stubs follow the rest of the code, in order. */
static long pypy_search_branch(__u32 step, struct interp_walker **context)
{
	struct interp_walker *w = *context;
	struct pypy_guard_search *table = &w->pypy.table;
	__u64 offset = table->at++ * sizeof(__u32) % PYPY_BRANCH_SEARCH_SIZE;
	__u64 address = w->window_start + offset;
	__u64 target = arch_pypy_guard_target(*(__u32 *)((void *)w->window + offset), address);

	if (address >= table->position)
		return 1;
	if (target < table->position)
		return 0;
	table->wanted = target;
	return 1;
}

/* Where a guard has the position of its stub, the least that one at or after the PC can have. */
static __always_inline __u64 pypy_least_position(struct interp_walker *w)
{
	const struct pypy_jit_search *jit = &w->pypy.jit;
	struct pypy_guard_search *table = &w->pypy.table;
	__u64 size;

	if (!pypy_seek_guard(w, 0, 1, PYPY_SHARING_GUARD))
		return jit->pc;
	w->window_start = jit->pc & ~3ULL;
	size = jit->start + jit->code_size - w->window_start;
	opaque(size);
	if (size > PYPY_BRANCH_SEARCH_SIZE)
		size = PYPY_BRANCH_SEARCH_SIZE;
	bpf_probe_read_user(w->window, size, (void *)w->window_start);
	table->wanted = -1;
	table->at = 0;
	bpf_loop(PYPY_BRANCH_SEARCH_SIZE / sizeof(__u32), pypy_search_branch, &w, 0);
	return table->wanted;
}

/*
 * By a hash of a PC and of its piece, where that PC divides the table, under a tag in the top bits.
 * A piece's spans are allocated with it, so their address tells it from an earlier one in its
 * place.
 */
static __u64 pypy_divisions[2048];
#define PYPY_INDEX_MASK 0xfffffULL

/* The index that the guards before the PC lie below, and the others at or above. */
__noinline int pypy_divide_table(struct interp_walker *w)
{
	struct pypy_guard_search *table;
	__u64 hash, *known, last;

	if (!w)
		return 0;
	table = &w->pypy.table;
	hash = mix(mix(w->pypy.process, w->pypy.jit.pc), w->pypy.jit.spans + w->pypy.jit.code_size);
	known = &pypy_divisions[hash % (sizeof(pypy_divisions) / sizeof(*pypy_divisions))];
	last = *known ^ hash;
	if (last <= PYPY_INDEX_MASK)
		return last;

	table->wanted = ARCH_PYPY_GUARD_SIZE ? pypy_least_position(w) : w->pypy.jit.pc;
	table->low = 0;
	table->high = w->pypy.jit.code_size / sizeof(__u64) & PYPY_INDEX_MASK;
	table->at = table->middle = table->high / 2;
	bpf_loop(PYPY_MAX_TABLE_STEPS, pypy_bisect_table, &w, 0);
	*known = table->low ^ hash;
	return table->low;
}
