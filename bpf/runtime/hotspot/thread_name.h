/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Reads the name of a java.lang.Thread. The collector may be moving these objects, so each is
 * checked, and a sample that cannot tell the name leaves it to the others.
 */
#pragma once

#include "bpf/runtime/hotspot/method.h"
#include "bpf/runtime/hotspot/thread.h"

#define HOTSPOT_CLASS_OFFSET 8	       /* in an object's header */
#define HOTSPOT_COMPACT_CLASS_SHIFT 42 /* in a compact header's only word */

/* A pointer of ZGC whose color is stale may lead to where the object used to be. */
static __always_inline __u64 hotspot_uncolor(struct interp_walker *w, __u64 pointer)
{
	const struct hotspot_name_layout *names = &w->layout.hotspot.names;

	if (pointer & hotspot_variable(w, names->stale_colors))
		return 0;
	return pointer >> hotspot_variable(w, names->color_shift) % 64;
}

/* Puts the object that the field at @address refers to in w->word, or 0. */
__noinline int hotspot_load_reference(struct interp_walker *w, __u64 address)
{
	const struct hotspot_name_layout *names;
	__u64 value;

	if (!w)
		return 0;
	names = &w->layout.hotspot.names;
	value = read_word(w, address);
	if (!names->oop_shift) {
		value = hotspot_uncolor(w, value);
	} else {
		value = (__u64)(__u32)value << hotspot_variable(w, names->oop_shift) % 64;
		value += hotspot_variable(w, names->oop_base);
	}
	w->word = value;
	return 0;
}

static __always_inline __u64 hotspot_reference(struct interp_walker *w, __u64 address)
{
	hotspot_load_reference(w, address);
	return w->word;
}

static __always_inline bool hotspot_is_string(struct interp_walker *w, __u64 object)
{
	const struct hotspot_name_layout *names = &w->layout.hotspot.names;
	__u64 class;

	if (names->has_compact_headers)
		class = read_word(w, object) >> HOTSPOT_COMPACT_CLASS_SHIFT;
	else
		class = read_word(w, object + HOTSPOT_CLASS_OFFSET);
	if (names->class_shift) {
		class = (__u64)(__u32) class << hotspot_variable(w, names->class_shift) % 64;
		class += hotspot_variable(w, names->class_base);
	}
	return class == hotspot_variable(w, names->string_class);
}

/* Sets w->code_id for add_thread_name(), and returns whether it could. */
__noinline int hotspot_read_thread_name(struct interp_walker *w)
{
	const struct hotspot_name_layout *names;
	__u64 object, size;
	__u32 width = 2;

	if (!w || !w->layout.hotspot.names.thread_name || !hotspot_find_thread(w))
		return false;
	names = &w->layout.hotspot.names;
	object = read_word(w, w->hotspot.thread + names->thread_object);
	object = hotspot_uncolor(w, names->has_handle ? read_word(w, object) : object);
	if (read_word(w, object + names->thread_eetop) != w->hotspot.thread)
		return false;
	object = hotspot_reference(w, object + names->thread_name);
	if (!hotspot_is_string(w, object))
		return false;
	if (names->string_coder && !(__u8)read_word(w, object + names->string_coder))
		width = 1;
	object = hotspot_reference(w, object + names->string_value);
	size = (__u32)read_word(w, object + names->array_length);
	size *= names->string_coder ? 1 : width; /* an array of bytes, or else of chars */
	object += names->array_data;

	w->hotspot.hash = width;
	if (!size || !hotspot_hash_text(w, object, size))
		return false;
	return set_thread_name(w, w->hotspot.hash) ||
	       (add_note_part(w, CODE_NAME, object, size, width) && send_note(w));
}
