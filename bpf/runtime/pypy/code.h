/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Finds the names for a code ID, by searching the weak list of code objects.
 *
 * The list hands out its free slots from the top down, while IDs count up. So the ID in any slot
 * predicts the slots of nearby IDs. The prediction is exact in the half that was added when the
 * list last doubled, and is only a starting point among reused slots. A first pass probes a few
 * slots for each power of two. A second pass goes slot by slot from the best prediction.
 */
#pragma once

#include "bpf/runtime/interp.h"

/* A probe takes about 0.4 us. A search that needs more probes is left to user space. */
#define PYPY_MAX_PROBES 4352
#define PYPY_MAX_SAMPLE_PROBES 8192

/* During a collection, a moved object starts with this marker, followed by its new address. */
#define PYPY_MOVED ((__u64)-42)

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

/* Predicts the slot of the wanted ID, given that the first pass has found @id in @slot. */
static __always_inline void pypy_note_miss(struct pypy_code_search *search, __u64 slot, __u64 id)
{
	__s64 ahead = (__s64)(id / PYPY_ID_STEP - search->wanted.id / PYPY_ID_STEP);
	__u64 distance = ahead < 0 ? -ahead : ahead;

	if (!id)
		return;
	search->guess = slot + ahead;
	search->has_guess = distance <= slot / 4 + 1;
	if (distance >= search->nearest)
		return;
	search->nearest = distance;
	search->direction = ahead < 0 ? -1 : 1;
	search->slot = search->guess;
}

static long pypy_search_handles(__u32 step, struct interp_walker **context)
{
	struct interp_walker *w = *context;
	struct pypy_code_search *search = &w->pypy.search;
	__u64 slot = search->coarse ? search->coarse - 1 : search->slot, id;

	if (search->nr_probes++ >= PYPY_MAX_SAMPLE_PROBES)
		return 1;
	id = pypy_probe(w, (search->has_guess ? search->guess : slot) % search->length);
	if (id == search->wanted.id)
		return 1;
	search->code = 0;
	if (search->has_guess) {
		search->has_guess = false;
	} else if (search->coarse) {
		search->coarse -= search->coarse / 8 + 1;
		pypy_note_miss(search, slot, id);
	} else {
		search->slot += search->direction;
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
	search->nearest = -1;
	search->direction = 1;
	search->slot = search->code = 0;
	search->has_guess = false;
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

/* Completes and sends the note that set_code() has begun. */
__noinline int pypy_send_code(struct interp_walker *w, __u64 id)
{
	const struct pypy_layout *layout;
	struct pypy_unfound *wanted;

	if (!w)
		return false;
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
