/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Finds the names for a code ID, by searching the weak list of code objects.
 *
 * The list hands out its free slots from the top down, while IDs count up. So the ID in any slot
 * predicts the slots of nearby IDs. The prediction is exact in the half that was added when the
 * list last doubled, and is only a starting point among reused slots. A first pass probes a few
 * slots for each power of two. A second pass goes slot by slot from the best predictions by a lower
 * and by a higher ID, in turns, since one of the two IDs may be from before the list doubled.
 */
#pragma once

#include "bpf/runtime/interp.h"

/* A probe takes about 0.4 us. A search that needs more probes is left to user space. */
#define PYPY_MAX_PROBES 4352
#define PYPY_MAX_SAMPLE_PROBES 8192
#define PYPY_NO_DISTANCE (~0ULL)

/* During a collection, a moved object starts with this marker, followed by its new address. */
#define PYPY_MOVED ((__u64)-42)

/* For each range of IDs, the slot in which one was last found. A search starts there. */
static __u32 pypy_slots[512];
#define pypy_last_slot(id) pypy_slots[(id) / PYPY_ID_STEP / 32 % 512]

/* Returns @object's current address. Leaves the two words at its old address in w->text. */
static __always_inline __u64 pypy_follow(struct interp_walker *w, __u64 object)
{
	bpf_probe_read_user(w->text, 2 * sizeof(__u64), (void *)object);
	return w->text[0] == PYPY_MOVED ? w->text[1] : object;
}

/* Returns the ID of the code in @slot, or 0. The old copy of a moved object still has its ID. */
static __always_inline __u64 pypy_probe(struct interp_walker *w, __u64 slot)
{
	struct pypy_code_search *search = &w->pypy.search;
	__u64 handle = read_word(w, search->array + sizeof(struct pypy_array) + slot * 8);
	__u64 moved = pypy_follow(w, handle);

	search->code = moved == handle ? field(__u64, w->text, PYPY_WEAK_TARGET) :
					 read_word(w, moved + PYPY_WEAK_TARGET);
	return search->code ? read_word(w, search->code + w->layout.pypy.code.id) : 0;
}

/*
 * Moves to the slot that is predicted for the wanted ID, given that the first pass has found @id in
 * the current slot. Returns whether the prediction is worth a probe at once.
 */
static __always_inline bool pypy_note_miss(struct pypy_code_search *search, __u64 id)
{
	__s64 ahead = (__s64)(id / PYPY_ID_STEP - search->wanted.id / PYPY_ID_STEP);
	__u64 distance = ahead < 0 ? -ahead : ahead, slot = search->slot;
	struct pypy_code_side *side = &search->sides[(__u64)ahead >> 63];

	if (!id)
		return false;
	search->slot += ahead;
	if (distance < side->distance)
		*side = (struct pypy_code_side){ distance, search->slot };
	return distance <= slot / 4 + 1;
}

/* Returns the next slot of the second pass. */
static __always_inline __u64 pypy_next_slot(struct pypy_code_search *search)
{
	struct pypy_code_side *side;

	if (search->sides[~search->side % 2].distance != PYPY_NO_DISTANCE)
		search->side ^= 1;
	side = &search->sides[search->side % 2];
	return search->side ? side->slot-- : side->slot++;
}

static long pypy_search_handles(__u32 step, struct interp_walker **context)
{
	struct interp_walker *w = *context;
	struct pypy_code_search *search = &w->pypy.search;
	__u64 id;

	if (search->nr_probes++ >= PYPY_MAX_SAMPLE_PROBES)
		return 1;
	search->slot %= search->length;
	id = pypy_probe(w, search->slot);
	if (id == search->wanted.id) {
		pypy_last_slot(id) = search->slot;
		return 1;
	}
	search->code = 0;
	if (search->is_first_pass && pypy_note_miss(search, id)) {
		search->is_first_pass = false; /* a prediction leads to no other */
	} else if (search->coarse) {
		search->slot = search->coarse - 1;
		search->coarse -= search->coarse / 8 + 1;
		search->is_first_pass = true;
	} else {
		search->slot = pypy_next_slot(search);
		search->is_first_pass = false;
	}
	return 0;
}

/* Searches for the wanted ID, and reads its code object into w->object. */
static __always_inline bool pypy_find_code(struct interp_walker *w)
{
	struct pypy_code_search *search = &w->pypy.search;

	search->array = pypy_follow(w, read_word(w, search->wanted.handles));
	search->length = read_word(w, search->array + offsetof(struct pypy_array, length));
	if (search->length - 1 >= PYPY_MAX_HANDLES)
		return false;
	search->coarse = search->length;
	search->sides[0] = search->sides[1] = (struct pypy_code_side){ PYPY_NO_DISTANCE, 0 };
	search->slot = pypy_last_slot(search->wanted.id);
	search->code = search->side = 0;
	search->is_first_pass = true;
	bpf_loop(PYPY_MAX_PROBES, pypy_search_handles, &w, 0);
	return search->code &&
	       read_object(w->object, pypy_follow(w, search->code), PYPY_CODE_SIZE) &&
	       field(__u32, w->object, 0) == w->layout.pypy.code.type &&
	       field(__u64, w->object, w->layout.pypy.code.id) == search->wanted.id;
}

static __always_inline bool pypy_add_string(struct interp_walker *w, enum code_part part,
					    __u16 offset)
{
	__u64 address = pypy_follow(w, field(__u64, w->object, offset));
	struct pypy_string *string = (void *)w->text;

	return !bpf_probe_read_user(string, sizeof(*string), (void *)address) &&
	       string->header.type == w->layout.pypy.code.string_type &&
	       add_note_part(w, part, address + sizeof(*string), string->length, 0);
}

/* Sets w->code_id for @id, and sends the code's note unless user space knows it. */
__noinline int pypy_send_code(struct interp_walker *w, __u64 id)
{
	const struct pypy_layout *layout;
	struct pypy_unfound *wanted;

	if (!w)
		return false;
	if (set_code(w, mix(w->pypy.process, id), 0))
		return true;
	layout = &w->layout.pypy;
	wanted = &w->pypy.search.wanted;
	*wanted = (struct pypy_unfound){ w->bias + layout->handles, id, layout->code };
	if (pypy_find_code(w) && pypy_add_string(w, CODE_NAME, layout->code.name) &&
	    pypy_add_string(w, CODE_FILE, layout->code.file)) {
		w->note.first_line = field(__u32, w->object, layout->code.first_line);
		if (layout->code.is_hidden && field(__u8, w->object, layout->code.is_hidden))
			w->note.flags = PYPY_CODE_HIDDEN;
	} else {
		w->note.sizes[CODE_NAME] = 0;
		w->note.sizes[CODE_LINES] = sizeof(*wanted);
		__builtin_memcpy(w->note_bytes, wanted, sizeof(*wanted));
	}
	return send_note(w);
}

/*
 * The IDs whose notes have been sent. set_code() knows that too, but would miss the processor's
 * caches at most frames. IDs are dense, so here a module's functions share a cache line. An entry
 * has a tag in its upper half, and a bit for each of 32 IDs in its lower half.
 */
#define PYPY_SENT_SIZE 1024
static __u64 pypy_sent[PYPY_SENT_SIZE];

/* The fast path of pypy_send_code(). */
static __always_inline bool pypy_set_code(struct interp_walker *w, __u32 id)
{
	__u64 epoch = globals.code_epoch;
	__u64 group = mix(w->pypy.process, epoch) + id / PYPY_ID_STEP / 32;
	__u64 *entry = &pypy_sent[group % PYPY_SENT_SIZE], tag = group / PYPY_SENT_SIZE << 32;
	__u64 bits = *entry ^ tag, bit = 1ULL << id / PYPY_ID_STEP % 32;

	if (bits >> 32)
		bits = 0;
	w->code_id = code_id(mix(w->pypy.process, id), epoch);
	if (bits & bit)
		return true;
	if (!pypy_send_code(w, id))
		return false;
	*entry = tag | bits | bit;
	return true;
}
