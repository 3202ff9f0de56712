/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Finds the guards around a PC in PyPy's generated code.
 *
 * A trace's machine code starts with its GC table, which lists the objects that the code refers to.
 * The descriptors of its guards are among those objects, in the order of the code. Each descriptor
 * holds its guard's address (adr_jump_offset, here @position) until a bridge is attached to it.
 */
#pragma once

#include "bpf/runtime/pypy/code.h"
#include "bpf/runtime/pypy/jit.h"

#define PYPY_MAX_TABLE_STEPS 512
#define PYPY_ADDRESS_BITS 48
#define PYPY_BRANCH_SEARCH_SIZE 1024

/*
 * The fields of a ResumeGuardDescr, which follow its header and the layout's guard_padding.
 * @locations is rd_locs, @loop rd_loop_token, @constants rd_consts and @numbering rd_numb.
 */
struct pypy_guard {
	__u64 position;
	__u64 locations;
	__u64 vector_info[ARCH_PYPY_HAS_VECTORS];
	__u64 loop;
	__u64 status;
	union {
		__u64 constants;
		__u64 original; /* in a ResumeGuardCopiedDescr, which ends here */
	};
	__u64 numbering;
	__u64 pending_fields;
	__u64 virtuals;
	__u64 driver; /* only in the guard of a call: a ResumeGuardForcedDescr */
};

enum pypy_object_kind {
	PYPY_BEYOND_TABLE,
	PYPY_NO_GUARD, /* another object, or a guard that has lost its position */
	/*
	 * This guard shares an earlier guard's resume data, which does not describe this position.
	 */
	PYPY_SHARING_GUARD,
	PYPY_OWN_GUARD,
	/*
	 * A guard_not_forced. It follows a call that may run Python code, before which the chain of
	 * frame objects is brought up to date.
	 */
	PYPY_CALL_GUARD,
};

#define pypy_guard_offset(w, member)                                   \
	(sizeof(struct pypy_header) + (w)->layout.pypy.guard_padding + \
	 offsetof(struct pypy_guard, member))
#define pypy_guard_field(w, member) field(__u64, (w)->object, pypy_guard_offset(w, member))

/*
 * Reads the start of an object into w->object, following a move by the collector. Returns the
 * object's current address, or 0.
 */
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

/*
 * Reads entry @index of the GC table, and returns PYPY_SHARING_GUARD for a guard of any kind. The
 * table's length is unknown, but the machine code that follows it does not look like pointers.
 */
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

/* Like pypy_look_at(), but tells guards apart. A jitdriver is prebuilt, so it is in PyPy's file. */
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

/* One step of a binary search. From each midpoint, it scans on to the first guard. */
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
 * One step of a linear scan. A guard in an out-of-line slow path has a higher address than its
 * successors in the table, which can end the binary search too early. So the scan skips guards that
 * are on the wrong side of the PC.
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

/*
 * Scans the GC table from index @from for the nearest guard whose kind is at least @kind. Returns
 * whether there is such a guard.
 */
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

/* Looks for the next branch to a failure stub. The stubs follow the trace's body, in order. */
static long pypy_search_branch(__u32 step, struct interp_walker **context)
{
	struct interp_walker *w = *context;
	struct pypy_guard_search *table = &w->pypy.table;
	/* The modulo is for the verifier. */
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

/*
 * For architectures where a guard's position is that of its failure stub. Returns the lowest
 * position that a guard at or after the PC can have.
 */
static __always_inline __u64 pypy_least_position(struct interp_walker *w)
{
	const struct pypy_jit_search *jit = &w->pypy.jit;
	struct pypy_guard_search *table = &w->pypy.table;
	__u64 size;

	if (!pypy_seek_guard(w, 0, 1, PYPY_SHARING_GUARD))
		return jit->pc;
	w->window_start = jit->pc & ~3ULL;
	size = jit->start + jit->code_size - w->window_start;
	opaque(size); /* for the verifier, which must see the bound below */
	if (size > PYPY_BRANCH_SEARCH_SIZE)
		size = PYPY_BRANCH_SEARCH_SIZE;
	bpf_probe_read_user(w->window, size, (void *)w->window_start);
	table->wanted = -1;
	table->at = 0;
	bpf_loop(PYPY_BRANCH_SEARCH_SIZE / sizeof(__u32), pypy_search_branch, &w, 0);
	return table->wanted;
}

/*
 * Caches the results of pypy_divide_table(), by a hash of the PC and its trace. An entry is the
 * result XORed with the hash, so its top bits act as a tag. The hash includes the address of the
 * trace's spans, which tells the trace from an earlier one at the same address.
 */
static __u64 pypy_divisions[2048];
#define PYPY_INDEX_MASK 0xfffffULL

/* Returns the index that divides the GC table: the guards below that index are before the PC. */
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
