/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Reading Ruby's strings, arrays and symbols. Each checks the type of what it is given. */
#pragma once

#include "bpf/runtime/interp.h"

enum ruby_type {
	RUBY_T_CLASS = 2,
	RUBY_T_MODULE = 3,
	RUBY_T_STRING = 5,
	RUBY_T_ARRAY = 7,
	/* The interpreter's own objects have a second type. */
	RUBY_T_SVAR = 0x201a,
	RUBY_T_METHOD_ENTRY = 0x601a,
	RUBY_T_ISEQ = 0x701a,
};

#define RUBY_OBJECT_SIZE 40
#define RUBY_EMBED_FLAG 0x2000	  /* set in an embedded array, and clear in an embedded string */
#define RUBY_MAX_STRING (1 << 20) /* a name that claims more is not one */
#define RUBY_EMBEDDED_STRING 24
#define RUBY_HASHED_BYTES 64
#define RUBY_SYMBOLS_PER_PAGE 512

static __always_inline enum ruby_type ruby_type(__u64 flags)
{
	return flags & ((flags & 0x1f) == 0x1a ? 0xf01f : 0x1f);
}

/* Leaves the start of an object in w->text and returns its type, or 0. */
static __always_inline enum ruby_type ruby_read(struct interp_walker *w, __u64 object)
{
	/* A failed read leaves zeroes. */
	bpf_probe_read_user(w->text, RUBY_OBJECT_SIZE, (void *)object);
	return object % sizeof(__u64) ? 0 : ruby_type(w->text[0]);
}

static __always_inline __u64 ruby_hash_words(const __u64 *words, __u64 size)
{
	__u64 hash = size;

#pragma unroll
	for (__u32 done = 0; done < RUBY_HASHED_BYTES; done += sizeof(__u64)) {
		__u64 left = size - done;

		hash = mix(hash, left < 8 ? *words << (64 - 8 * left) : *words);
		if (left <= 8)
			break;
		words++;
	}
	return hash;
}

/* Sets w->ruby.string, and leaves a hash of it in w->word; if it is short, its start in w->text[0].
 */
__noinline int ruby_read_string(struct interp_walker *w, __u64 object)
{
	struct ruby_text *string;
	__u64 size;

	if (!w || !read_object(w->text, object, RUBY_EMBEDDED_STRING + RUBY_HASHED_BYTES) ||
	    ruby_type(w->text[0]) != RUBY_T_STRING)
		return false;
	string = &w->ruby.string;
	if (w->text[0] & RUBY_EMBED_FLAG) {
		*string = (struct ruby_text){ w->text[3], w->text[2] };
	} else if (w->layout.ruby.has_short_strings) {
		*string = (struct ruby_text){ object + 16, w->text[0] >> 14 & 0x1f };
		w->text[5] = w->text[4];
		w->text[4] = w->text[3];
		w->text[3] = w->text[2];
	} else {
		*string = (struct ruby_text){ object + RUBY_EMBEDDED_STRING, w->text[2] };
	}

	size = string->size;
	opaque(size);
	if (size > RUBY_HASHED_BYTES)
		size = RUBY_HASHED_BYTES;
	/* It is their ends that tell paths apart. One that is not in memory is a constant. */
	if ((w->text[0] & RUBY_EMBED_FLAG || string->size > size) &&
	    bpf_probe_read_user(&w->text[3], size, (void *)(string->address + string->size - size)))
		w->text[3] = string->address;
	w->text[0] = w->text[3];
	w->word = size ? ruby_hash_words(&w->text[3], string->size) : 0;
	return string->size <= RUBY_MAX_STRING;
}

/* 0 if there is none. */
static __always_inline __u64 ruby_array_item(struct interp_walker *w, __u64 array, __u64 index)
{
	__u64 length, items;

	if (ruby_read(w, array) != RUBY_T_ARRAY)
		return 0;
	length = w->text[2];
	items = w->text[4];
	if (w->text[0] & RUBY_EMBED_FLAG) {
		length = w->text[0] >> 15 & w->layout.ruby.array_length_mask;
		items = array + 16;
	}
	return index < length ? read_word(w, items + index * sizeof(__u64)) : 0;
}

/* Leaves the string of an ID in w->word. @table has pages of pairs of a string and a symbol. */
__noinline int ruby_look_up(struct interp_walker *w, __u64 table, __u64 id)
{
	__u64 serial, page;

	if (!w)
		return false;
	serial = id > w->layout.ruby.last_operator ? id >> 4 : id;
	page = ruby_array_item(w, read_word(w, table + 16), serial / RUBY_SYMBOLS_PER_PAGE);
	w->word = ruby_array_item(w, page, serial % RUBY_SYMBOLS_PER_PAGE * 2);
	return true;
}

/* As ruby_read_string(). */
static __always_inline bool ruby_read_id(struct interp_walker *w, __u64 table, __u64 id)
{
	ruby_look_up(w, table, id);
	return ruby_read_string(w, w->word);
}

/* Whether the string that was just read is of that size and starts with those bytes. */
static __always_inline bool ruby_string_is(struct interp_walker *w, __u64 start, __u64 size)
{
	return w->ruby.string.size == size &&
	       (size < 8 ? w->text[0] & ((1ULL << 8 * size) - 1) : w->text[0]) == start;
}

/* No release exports its symbol table. The real one knows the operators by their characters. */
static long ruby_try_symbol_table(__u32 index, struct interp_walker **context)
{
	struct interp_walker *w = *context;
	__u64 table = w->layout.ruby.symbol_tables[w->ruby.search.at++ % RUBY_MAX_SYMBOL_TABLES];

	if (!table)
		return 1;
	table += w->bias;
	if (!ruby_read_id(w, table, '+') || !ruby_string_is(w, '+', 1))
		return 0;
	w->ruby_cache.process.symbol_table = table;
	return 1;
}
