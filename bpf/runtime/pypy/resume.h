/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Reads a guard's resume data, from which PyPy rebuilds its frames when the guard fails. The data
 * therefore lists exactly the inlined calls that are in progress at the guard.
 *
 * Its numbering (rd_numb) is a sequence of variable-length integers:
 *
 * - two sizes;
 * - a count, and that many values of the virtualizable, the frame that the trace was compiled for;
 * - a count, and that many pairs of a frame and its virtual reference, outermost first;
 * - for each RPython function in progress, its jitcode's index, a position and its live values.
 *
 * The number of live values is not stored. Only the jitcode could tell it.
 */
#pragma once

#include "bpf/runtime/pypy/guard.h"

#define PYPY_MAX_NUMBERING 2048 /* bytes that are read */

/* The low two bits of a tagged value. The others are a signed index. */
enum {
	PYPY_TAG_CONSTANT,
	PYPY_TAG_INTEGER,
	PYPY_TAG_BOX,	  /* in a register, or in a slot of the jitframe */
	PYPY_TAG_VIRTUAL, /* an object that has not been allocated, given by its fields' values */
};

#define PYPY_TAGGED_NULL (-4)

/*
 * Positions in vmprof's wrapper function are below this limit. The index of the wrapper's jitcode
 * is above it, unlike most tagged values.
 */
#define PYPY_WRAPPER_SIZE 64

/* A jitframe is on the heap, and holds the values that generated code has spilled. */
struct pypy_jit_frame {
	struct pypy_header header;
	__u64 unused[2];
	/* Jf_force_descr: the guard of the last call that could run Python code. */
	__u64 call_guard;
	__u64 more_unused[3];
	__u64 successor; /* jf_forward: a larger jitframe that has replaced this one */
	__u64 length;
};

#define pypy_recent(resume, distance) \
	((resume)->recent[((resume)->nr_items - (distance)) % PYPY_RECENT_ITEMS])

/*
 * Each inlined call leaves a pattern of items that can be recognised without the counts of live
 * values: the jitcode index of vmprof's wrapper, a position, the ID and a null pointer; then the
 * next jitcode index, which is execute_frame()'s, a position and the frame. This tests for the
 * pattern at @distance items before the current one.
 */
static __always_inline bool pypy_is_wrapper(const struct pypy_resume *resume, __u32 distance)
{
	__s32 number = pypy_recent(resume, distance);

	return number >= PYPY_WRAPPER_SIZE && pypy_recent(resume, distance - 4) == number + 1 &&
	       (__u32)pypy_recent(resume, distance - 1) < PYPY_WRAPPER_SIZE &&
	       pypy_recent(resume, distance - 3) == PYPY_TAGGED_NULL;
}

/* Looks for that pattern, ending in @item. A resumed generator has an integer before its frame. */
static __always_inline void pypy_match_wrapper(struct pypy_resume *resume, __s32 item)
{
	__u32 call = resume->nr_matched % PYPY_MAX_INLINED;

	pypy_recent(resume, 0) = item;
	for (__u32 distance = 6; distance <= 7 && item == resume->frames[call]; distance++) {
		if (pypy_is_wrapper(resume, distance)) {
			resume->ids[call] = pypy_recent(resume, distance - 2);
			resume->nr_matched++;
			return;
		}
	}
}

/* Decodes one item of the numbering. The modulo operations on indexes are for the verifier. */
static long pypy_read_item(__u32 step, void **context)
{
	struct interp_walker *w = context[0];
	struct pypy_resume *resume = context[1];
	const __u8 *bytes = (void *)w->window + resume->at % PYPY_MAX_NUMBERING;
	__u32 size = bytes[0] < 0x80 ? 1 : bytes[1] < 0x80 ? 2 : 3, index = resume->nr_items++;
	__u32 bits = (bytes[0] & 0x7f) | (bytes[1] & 0x7f) << 7 | bytes[2] << 14;
	__s32 item;

	resume->at += size;
	if (resume->at > w->window_size)
		return 1;
	bits &= (1U << 7 * size) - 1;
	item = (bits >> 1) ^ -(bits & 1);

	if (index == 1)
		resume->nr_locations = item;
	if (index == 2)
		resume->pairs_at = 3 + item;
	if (index < resume->pairs_at)
		return 0;
	index -= resume->pairs_at;
	if (!index)
		resume->calls.count = item;
	else if (index > 2 * resume->calls.count)
		pypy_match_wrapper(resume, item);
	else if (index % 2)
		resume->frames[index / 2 % PYPY_MAX_INLINED] = item;
	resume->has_frames = index >= 2 * resume->calls.count;
	return resume->nr_matched == resume->calls.count;
}

/*
 * Reads @guard's resume data into @resume: the number of inlined calls, and the tagged values of
 * their frames and IDs.
 */
__noinline int pypy_open_resume(struct interp_walker *w, struct pypy_resume *resume, __u64 guard)
{
	void *context[] = { w, resume };
	__u64 numbering, size;

	if (!w || !resume)
		return false;
	resume->guard = pypy_read_guard(w, guard);
	resume->position = pypy_guard_field(w, position);
	resume->locations = pypy_guard_field(w, locations);
	resume->constants = pypy_guard_field(w, constants);
	resume->virtuals = pypy_guard_field(w, virtuals);
	numbering = pypy_read_object(w, pypy_guard_field(w, numbering), sizeof(struct pypy_array));
	size = field(__u64, w->object, offsetof(struct pypy_array, length));
	opaque(size); /* for the verifier, which must see the bound below */
	if (size > PYPY_MAX_NUMBERING)
		size = PYPY_MAX_NUMBERING;
	if (!resume->guard || !numbering ||
	    bpf_probe_read_user(w->window, size, (void *)numbering + sizeof(struct pypy_array)))
		return false;
	w->window_size = size;
	resume->at = resume->nr_items = resume->jit_frame = resume->is_live = 0;
	resume->nr_matched = resume->has_frames = resume->is_nearby = 0;
	resume->is_constant = true;
	resume->pairs_at = -1;
	__builtin_memset(resume->recent, 0, sizeof(resume->recent));
	context[0] = w;
	context[1] = resume;
	bpf_loop(PYPY_MAX_NUMBERING + 1, pypy_read_item, context, 0);
	return resume->has_frames && resume->calls.count < PYPY_MAX_INLINED;
}

/*
 * Returns word @index after @object's header, or 0. This must not call a function: pypy_value() is
 * already at the deepest call level that the verifier of Linux 6.1 allows.
 */
static __always_inline __u64 pypy_member(struct interp_walker *w, __u64 object, __u32 index)
{
	return __pypy_read_object(w, object, 3 * sizeof(__u64)) ? w->object[1 + index] : 0;
}

/* Returns an element of @array. A move overwrites only an array's start, so the old copy serves. */
static __always_inline __u64 pypy_item(struct interp_walker *w, __u64 array, __s64 index,
				       __u64 size)
{
	w->word = 0;
	if (array && index >= 0)
		bpf_probe_read_user(&w->word, size,
				    (void *)array + sizeof(struct pypy_array) + index * size);
	return w->word;
}

/* Returns the word that @tagged stands for, or 0 if the value is virtual or cannot be read. */
__noinline __u64 pypy_value(struct interp_walker *w, struct pypy_resume *resume, __s32 tagged)
{
	__s32 index = tagged >> 2;
	__u64 location;

	if (!w || !resume)
		return 0;
	if ((tagged & 3) == PYPY_TAG_INTEGER)
		return index;
	if ((tagged & 3) == PYPY_TAG_CONSTANT)
		return pypy_member(w, pypy_item(w, pypy_member(w, resume->constants, 1), index, 8),
				   0);
	if ((tagged & 3) != PYPY_TAG_BOX || !resume->jit_frame)
		return 0;
	location = pypy_item(w, resume->locations, index < 0 ? index + resume->nr_locations : index,
			     2);
	if ((__s64)location >= ARCH_PYPY_NR_REGISTERS)
		return read_word(w,
				 resume->jit_frame + sizeof(struct pypy_jit_frame) + location * 8);
	return resume->is_live ? w->regs.r[arch_pypy_register(location) % 32] : 0;
}

/* Returns the pointer at @offset in the frame of @call, even if that frame is virtual; or 0. */
static __always_inline __u64 pypy_frame_field(struct interp_walker *w, struct pypy_resume *resume,
					      __u32 call, __u32 offset)
{
	__s32 tagged = resume->frames[call % PYPY_MAX_INLINED], index = tagged >> 2;
	__u64 frame, fields;

	if ((tagged & 3) != PYPY_TAG_VIRTUAL) {
		frame = pypy_value(w, resume, tagged);
		return frame ? read_word(w, frame + offset) : 0;
	}
	if (index < 0)
		index += pypy_member(w, resume->virtuals, 0);
	fields = pypy_member(w, pypy_item(w, resume->virtuals, index, 8), 0);
	return fields ? pypy_value(w, resume, (__s16)pypy_item(w, fields, offset / 8 - 1, 2)) : 0;
}

static __always_inline __u32 pypy_code_id(struct interp_walker *w, __u64 code)
{
	const struct pypy_code_layout *layout = &w->layout.pypy.code;

	return pypy_read_object(w, code, layout->id + sizeof(__u64)) &&
			       field(__u32, w->object, 0) == layout->type ?
		       field(__u64, w->object, layout->id) :
		       PYPY_UNKNOWN;
}

static __always_inline bool pypy_is_id(__u64 value)
{
	return value && value == (__u32)value && !(value % PYPY_ID_STEP);
}

/*
 * Returns the ID of the inlined @call. A function's ID is a constant in the resume data, while a
 * generator's is read from its frame object. If the PC is not at the guard, the frame's register or
 * slot may hold another frame by now, so the ID's own register or slot must agree.
 */
__noinline __u32 pypy_identify_call(struct interp_walker *w, struct pypy_resume *resume, __u32 call)
{
	__u64 id = PYPY_UNKNOWN;
	__s32 tagged;
	__u32 found;

	if (!w || !resume)
		return PYPY_UNKNOWN;
	call %= PYPY_MAX_INLINED;
	tagged = resume->ids[call];
	if (call < resume->nr_matched)
		id = pypy_value(w, resume, tagged);
	if ((tagged & 3) != PYPY_TAG_BOX && pypy_is_id(id))
		return id;
	resume->is_constant = false;
	found = pypy_code_id(w, pypy_frame_field(w, resume, call, w->layout.pypy.chain.code));
	if (resume->is_nearby && (resume->frames[call] & 3) == PYPY_TAG_BOX && found != id)
		return PYPY_UNKNOWN;
	return found;
}
