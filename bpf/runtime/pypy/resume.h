/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Reads a guard's resume data, from which PyPy rebuilds its frames when the guard fails. So it has
 * exactly the calls that the generated code has begun and not ended.
 *
 * Its numbering is a row of variable-length items: two sizes; a count, and that many values of the
 * frame that the code was compiled for; a count, and that many pairs of a frame and the virtual
 * reference to it, outermost first. Then come the RPython functions in progress, each as its
 * number, a position and the values that it still needs. How many values that is, only its code
 * tells.
 */
#pragma once

#include "bpf/runtime/pypy/guard.h"

#define PYPY_MAX_NUMBERING 2048 /* bytes that are read */

/* The low two bits of a tagged value. The others are a signed index. */
enum {
	PYPY_TAG_CONSTANT,
	PYPY_TAG_INTEGER,
	PYPY_TAG_BOX,	  /* in a register, or in a slot of the JIT frame */
	PYPY_TAG_VIRTUAL, /* an object that has not been allocated, given by its fields' values */
};

#define PYPY_TAGGED_NULL (-4)

/* Positions in vmprof's wrapper are below this. Its number is above, unlike most tagged values. */
#define PYPY_WRAPPER_SIZE 64

/* A JIT frame is on the heap, and holds the values that generated code has spilled. */
struct pypy_jit_frame {
	struct pypy_header header;
	__u64 unused[2];
	__u64 call_guard; /* of the last call that could run Python code */
	__u64 more_unused[3];
	__u64 successor; /* a larger one that has replaced it */
	__u64 length;
};

#define pypy_recent(resume, distance) \
	((resume)->recent[((resume)->nr_items - (distance)) % PYPY_RECENT_ITEMS])

/*
 * Each call leaves a row of items that can be recognised without those counts: the number of
 * vmprof's wrapper, a position, the ID and a null pointer; then the next number, which is
 * execute_frame(), a position and the frame. This tests the row that began @distance items ago.
 */
static __always_inline bool pypy_is_wrapper(const struct pypy_resume *resume, __u32 distance)
{
	__s32 number = pypy_recent(resume, distance);

	return number >= PYPY_WRAPPER_SIZE && pypy_recent(resume, distance - 4) == number + 1 &&
	       (__u32)pypy_recent(resume, distance - 1) < PYPY_WRAPPER_SIZE &&
	       pypy_recent(resume, distance - 3) == PYPY_TAGGED_NULL;
}

/* A generator that is being resumed has an integer before its frame. */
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

/* Reads which values the frames are, and so how many calls there are. */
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
	opaque(size);
	if (size > PYPY_MAX_NUMBERING)
		size = PYPY_MAX_NUMBERING;
	if (!resume->guard || !numbering ||
	    bpf_probe_read_user(w->window, size, (void *)numbering + sizeof(struct pypy_array)))
		return false;
	w->window_size = size;
	resume->at = resume->nr_items = resume->jit_frame = resume->is_live = 0;
	resume->nr_matched = resume->has_frames = resume->is_nearby = 0;
	resume->pairs_at = -1;
	__builtin_memset(resume->recent, 0, sizeof(resume->recent));
	context[0] = w;
	context[1] = resume;
	bpf_loop(PYPY_MAX_NUMBERING + 1, pypy_read_item, context, 0);
	return resume->has_frames && resume->calls.count < PYPY_MAX_INLINED;
}

/*
 * The word at that index behind an object's header, or 0. This makes no call, since pypy_value() is
 * already as deep as the verifier of Linux 6.1 allows.
 */
static __always_inline __u64 pypy_member(struct interp_walker *w, __u64 object, __u32 index)
{
	return __pypy_read_object(w, object, 3 * sizeof(__u64)) ? w->object[1 + index] : 0;
}

/* A move overwrites only the start of an array, so its items are read where they were. */
static __always_inline __u64 pypy_item(struct interp_walker *w, __u64 array, __s64 index,
				       __u64 size)
{
	w->word = 0;
	if (array && index >= 0)
		bpf_probe_read_user(&w->word, size,
				    (void *)array + sizeof(struct pypy_array) + index * size);
	return w->word;
}

/* The word that a tagged value stands for, or 0 if it is virtual or out of reach. */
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

/* The pointer at @offset in the frame of that call, whether or not the frame exists; or 0. */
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

/*
 * A function's ID is a constant. A generator's is not, and is taken from its frame. Away from the
 * guard, the frame's place may hold another one, so there the ID's own place must agree.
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
	if ((tagged & 3) != PYPY_TAG_BOX && id && id == (__u32)id && !(id % PYPY_ID_STEP))
		return id;
	found = pypy_code_id(w, pypy_frame_field(w, resume, call, w->layout.pypy.chain.code));
	if (resume->is_nearby && (resume->frames[call] & 3) == PYPY_TAG_BOX && found != id)
		return PYPY_UNKNOWN;
	return found;
}
