/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Looks up the attributes of a CPython object. Their names are in a table of keys, which the
 * instances of a class usually share. Their values are in that table too, or in an array beside it.
 */
#pragma once

#include "bpf/runtime/cpython/code.h"

#define CPYTHON_MAX_ATTRIBUTES 1024 /* that one lookup examines */

/* In tp_flags. Older releases leave the first two bits clear. */
#define TPFLAGS_INLINE_VALUES (1 << 2)
#define TPFLAGS_MANAGED_DICT (1 << 4)
#define TPFLAGS_UNICODE_SUBCLASS (1 << 28)

#define DICT_KEYS_GENERAL 0 /* the kind of table whose entries start with a hash */

/* The start of PyDictKeysObject, up to 3.10 and from 3.11. The indices and the entries follow. */
struct cpython_old_keys {
	__u64 references, size, lookup, usable, nr_entries;
};

struct cpython_keys {
	__u64 references;
	__u8 log2_size, log2_index_bytes, kind;
	__u64 usable, nr_entries;
};

/* The start of PyDictValues, from 3.13. */
struct cpython_values {
	__u8 capacity, size, is_embedded, is_valid;
	__u32 unused;
};

static __always_inline __u64 cpython_type_of(struct interp_walker *w, __u64 object)
{
	return read_word(w, object + w->layout.cpython.object_type);
}

static __always_inline bool cpython_is_string(struct interp_walker *w, __u64 object)
{
	return read_word(w, cpython_type_of(w, object) + w->layout.cpython.type_flags) &
	       TPFLAGS_UNICODE_SUBCLASS;
}

/*
 * Returns whether @string is an ASCII string of @size bytes, of which the last eight, or all if
 * there are fewer, are @end.
 */
static __always_inline bool cpython_string_ends(struct interp_walker *w, __u64 string, __u64 size,
						__u64 end)
{
	const struct cpython_layout *layout = &w->layout.cpython;
	__u64 mask = size < 8 ? (1ULL << 8 * size) - 1 : ~0ULL;

	return (read_word(w, string + layout->string_ascii_data + (size < 8 ? 0 : size - 8)) &
		mask) == end &&
	       read_word(w, string + layout->string_length) == size;
}

/* Returns the address of the values of an object that has no dictionary yet, or 0. */
static __always_inline __u64 cpython_bare_values(struct interp_walker *w, __u64 object, __u64 type,
						 __u64 flags, __u64 dict)
{
	const struct cpython_layout *layout = &w->layout.cpython;
	__u64 values;

	if (layout->values == CPYTHON_VALUES_POINTER)
		return read_word(w, object + layout->object_dict - sizeof(__u64));
	if (layout->values == CPYTHON_VALUES_TAGGED)
		return dict ? dict + 1 : 0;
	if (!(flags & TPFLAGS_INLINE_VALUES))
		return 0;
	values = object + read_word(w, type + layout->type_size);
	read_word(w, values);
	return ((const struct cpython_values *)&w->word)->is_valid ? values : 0;
}

/* Sets where the entries of the table @keys are, and how many there are. */
static __always_inline bool cpython_open_keys(struct interp_walker *w, __u64 keys)
{
	struct cpython_attributes *found = &w->cpython_cache.attributes;
	const struct cpython_old_keys *old = (void *)w->text;
	const struct cpython_keys *new = (void *)w->text;

	if (bpf_probe_read_user(w->text, sizeof(*old), (void *)keys))
		return false;
	if (w->layout.cpython.values == CPYTHON_VALUES_IN_DICT) {
		found->entries = keys + sizeof(*old) + (old->size << (old->size > 0xff));
		found->count = old->size > 0xffff ? 0 : old->nr_entries;
		found->stride = 3 * sizeof(__u64);
	} else {
		found->entries = keys + sizeof(*new) + (1ULL << (new->log2_index_bytes & 31));
		found->count = new->nr_entries;
		found->stride = (new->kind == DICT_KEYS_GENERAL ? 3 : 2) * sizeof(__u64);
	}
	/* Each entry ends with its key and its value. */
	found->entries += found->stride - 2 * sizeof(__u64);
	if (found->count > CPYTHON_MAX_ATTRIBUTES)
		found->count = CPYTHON_MAX_ATTRIBUTES;
	return found->count != 0;
}

/* Prepares for calls of cpython_find_attribute(). Returns false if @object has no attributes. */
__noinline int cpython_open_attributes(struct interp_walker *w, __u64 object)
{
	const struct cpython_layout *layout;
	__u64 type, flags, dict, keys, values;
	__s64 offset;

	if (!w)
		return false;
	layout = &w->layout.cpython;
	type = cpython_type_of(w, object);
	flags = read_word(w, type + layout->type_flags);
	offset = flags & TPFLAGS_MANAGED_DICT ? layout->object_dict :
						(__s64)read_word(w, type + layout->type_dict);
	if (!offset)
		return false;
	dict = read_word(w, object + offset);
	if (flags & TPFLAGS_MANAGED_DICT && (!dict || dict & 1)) {
		keys = read_word(w, type + layout->type_keys);
		values = cpython_bare_values(w, object, type, flags, dict);
		if (!values)
			return false;
	} else {
		keys = read_word(w, dict + layout->dict_keys);
		values = read_word(w, dict + layout->dict_keys + sizeof(keys));
	}
	if (values && layout->values == CPYTHON_VALUES_INLINE)
		values += sizeof(struct cpython_values);
	w->cpython_cache.attributes.values = values;
	return cpython_open_keys(w, keys);
}

static long cpython_try_attribute(__u32 step, struct interp_walker **context)
{
	struct interp_walker *w = *context;
	struct cpython_attributes *search = &w->cpython_cache.attributes;
	__u64 entry;

	if (search->index >= search->count)
		search->index = 0;
	entry = search->entries + search->index * search->stride;
	if (!cpython_string_ends(w, read_word(w, entry), search->name_size, search->name)) {
		search->index++;
		return 0;
	}
	search->slot = search->values ? search->values + search->index * sizeof(__u64) :
					entry + sizeof(__u64);
	return 1;
}

/*
 * Sets w->cpython_cache.attributes.slot to the address of the pointer to an attribute's value, or
 * to 0.
 * @name holds the @size characters of its name, which are fewer than eight. The search starts at
 * the entry @hint, and returns the hint for the next one.
 */
__noinline __u32 cpython_find_attribute(struct interp_walker *w, __u64 name, __u32 size, __u32 hint)
{
	struct cpython_attributes *search;

	if (!w)
		return 0;
	search = &w->cpython_cache.attributes;
	search->name = name;
	search->name_size = size;
	search->index = hint;
	search->slot = 0;
	bpf_loop(search->count, cpython_try_attribute, &w, 0);
	return search->index;
}
