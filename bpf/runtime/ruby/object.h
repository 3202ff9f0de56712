/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Reads Ruby's strings, arrays and symbols. Each function checks the type of its object. */
#pragma once

#include "bpf/runtime/interp.h"

enum ruby_type {
	RUBY_T_CLASS = 2,
	RUBY_T_MODULE = 3,
	RUBY_T_STRING = 5,
	RUBY_T_ARRAY = 7,
	/* The VM's internal objects are T_IMEMO, with an imemo_type in bits 12 to 15. */
	RUBY_T_SVAR = 0x201a,
	RUBY_T_METHOD_ENTRY = 0x601a,
	RUBY_T_ISEQ = 0x701a,
};

#define RUBY_OBJECT_SIZE 40
#define RUBY_EMBED_FLAG 0x2000	  /* set in an embedded array, and clear in an embedded string */
#define RUBY_MAX_STRING (1 << 20) /* a longer name is taken for garbage */
#define RUBY_EMBEDDED_STRING 24
#define RUBY_HASHED_BYTES 64
#define RUBY_SYMBOLS_PER_PAGE 512

static __always_inline enum ruby_type ruby_type(__u64 flags)
{
	return flags & ((flags & 0x1f) == 0x1a ? 0xf01f : 0x1f);
}

/* Reads the start of @object into w->text. Returns its type, or 0 if it is not a heap object. */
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

/*
 * Sets w->ruby.string to the address and size of the RString @object's bytes, and w->word to their
 * hash. If there are at most RUBY_HASHED_BYTES, w->text[0] holds the first eight.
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
	opaque(size); /* for the verifier, which must see the bound below */
	if (size > RUBY_HASHED_BYTES)
		size = RUBY_HASHED_BYTES;
	/*
	 * Hash the end of a long string, since that is where paths differ. Bytes that are not paged
	 * in are a constant of the file, so their address identifies them.
	 */
	if ((w->text[0] & RUBY_EMBED_FLAG || string->size > size) &&
	    bpf_probe_read_user(&w->text[3], size, (void *)(string->address + string->size - size)))
		w->text[3] = string->address;
	w->text[0] = w->text[3];
	w->word = size ? ruby_hash_words(&w->text[3], string->size) : 0;
	return string->size <= RUBY_MAX_STRING;
}

/* Returns the first eight bytes of the string that was just read, or 0 if they cannot be read. */
static __always_inline __u64 ruby_string_start(struct interp_walker *w)
{
	if (w->ruby.string.size > RUBY_HASHED_BYTES || w->text[0] == w->ruby.string.address)
		bpf_probe_read_user(w->text, sizeof(__u64), (void *)w->ruby.string.address);
	return w->ruby.string.size ? w->text[0] : 0;
}

/* Returns the element at @index of the RArray @array, or 0. */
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

/*
 * Sets w->word to the RString that names @id. @table is ruby_global_symbols, whose "ids" is an
 * array of pages. A page is an array with a string and a symbol for each ID.
 */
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

/* Reads the name of @id with ruby_read_string(). */
static __always_inline bool ruby_read_id(struct interp_walker *w, __u64 table, __u64 id)
{
	ruby_look_up(w, table, id);
	return ruby_read_string(w, w->word);
}

/* Returns whether the string that was just read has @size bytes and begins with @start. */
static __always_inline bool ruby_string_is(struct interp_walker *w, __u64 start, __u64 size)
{
	return w->ruby.string.size == size &&
	       (size < 8 ? w->text[0] & ((1ULL << 8 * size) - 1) : w->text[0]) == start;
}

/*
 * Tests one candidate for ruby_global_symbols, which no release exports. The ID of a one-character
 * operator is that character, so the real table has "+" for the ID '+'.
 */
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
