/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * From the ID of PyPy code to its names, by a search of the weak list of code objects.
 *
 * That list hands out its free slots from the top down, while IDs count up. So any slot tells where
 * the IDs near its own are: exactly, in the half that was added when the list last doubled, and as
 * a place to start from among slots that were reused. A first pass tries a few slots of each power
 * of two, and a second goes on slot by slot from the nearest miss.
 */
#pragma once

#include "bpf/runtime/interp.h"

/* A probe takes about 0.4 us. What lies further off is left to user space. */
#define PYPY_MAX_PROBES 4352
#define PYPY_MAX_SAMPLE_PROBES 8192

/* While the collector runs, an object that it has moved starts with this and its new address. */
#define PYPY_MOVED ((__u64)-42)

/* Where the object is now. Its first two words are left in w->text, unless it has moved. */
static __always_inline __u64 pypy_follow(struct interp_walker *w, __u64 object)
{
	bpf_probe_read_user(w->text, 2 * sizeof(__u64), (void *)object);
	return w->text[0] == PYPY_MOVED ? w->text[1] : object;
}

/* The ID in that slot, or 0. A move leaves it intact. */
static __always_inline __u64 pypy_probe(struct interp_walker *w, __u64 slot)
{
	struct pypy_code_search *search = &w->pypy.search;
	__u64 handle = read_word(w, search->array + sizeof(struct pypy_array) + slot * 8);
	__u64 moved = pypy_follow(w, handle);

	search->code = moved == handle ? field(__u64, w->text, PYPY_WEAK_TARGET) :
					 read_word(w, moved + PYPY_WEAK_TARGET);
	return search->code ? read_word(w, search->code + w->layout.pypy.code.id) : 0;
}

/* Works out where the ID would be, going by the @id that the first pass has seen in @slot. */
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

/* Leaves the code object in w->object. */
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
