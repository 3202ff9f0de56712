/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Computes the ID of a CPython code object, and sends its names if they are new. */
#pragma once

#include "bpf/runtime/blocks.h"

#define MAX_STRING_LENGTH (1 << 20) /* a longer length means that the object is not a name */

/* This much data is read along with an object's header. It covers most names entirely. */
#define FIRST_PIECE_SIZE 96

struct cpython_text {
	__u64 offset; /* of the characters, in the string */
	__u64 size;
	__u32 width; /* 0 unless the string is compact, as those in code objects are */
};

/* Locates the characters of the string whose header is in @header. */
static __always_inline struct cpython_text cpython_text(struct interp_walker *w, const void *header)
{
	const struct cpython_layout *layout = &w->layout.cpython;
	__u32 state =
		field(__u32, header, layout->string_state) >> (layout->string_kind_shift & 31);
	__u64 length = field(__u64, header, layout->string_length);
	__u32 width = state & 8 && length <= MAX_STRING_LENGTH ? state & 7 : 0;

	return (struct cpython_text){
		.offset = state & 16 ? layout->string_ascii_data : layout->string_other_data,
		.size = length * width,
		.width = width,
	};
}

/* Mixes the @size bytes at @offset in @buffer into w->word, or the first @limit of them. */
static __always_inline void cpython_hash_piece(struct interp_walker *w, const void *buffer,
					       __u64 offset, __u64 size, __u64 limit)
{
	__u64 hash = w->word;

	for (__u64 done = 0; done < limit && done < size; done += 8) {
		__u64 word = field(__u64, buffer, offset + done), left = size - done;

		hash = mix(hash, left < 8 ? word << (64 - 8 * left) : word);
	}
	w->word = hash;
}

/* Mixes the next piece of the data from @address to @end into w->word. False if none is left. */
__noinline int cpython_hash_next_piece(struct interp_walker *w, __u64 address, __u64 end)
{
	if (!w || address >= end || !read_object(w->text, address, end - address))
		return false;
	cpython_hash_piece(w, w->text, 0, end - address, INTERP_OBJECT_SIZE);
	return true;
}

/* Leaves in w->word a hash of the @size bytes at @offset in @object, whose start is in @start. */
static __always_inline void cpython_hash_data(struct interp_walker *w, __u64 object,
					      const void *start, __u64 offset, __u64 size,
					      __u32 limit)
{
	__u64 data = object + offset;

	w->word = size;
	cpython_hash_piece(w, start, offset, size, FIRST_PIECE_SIZE);
	for (__u32 done = FIRST_PIECE_SIZE; size > FIRST_PIECE_SIZE && done < limit;
	     done += INTERP_OBJECT_SIZE)
		if (!cpython_hash_next_piece(w, data + done, data + size))
			break;
}

/*
 * Leaves a hash of a line table in w->word. A function that is compiled again may keep its name but
 * have different lines.
 */
__noinline int cpython_hash_lines(struct interp_walker *w, __u64 bytes)
{
	if (!w || !read_object(w->text, bytes, w->layout.cpython.bytes_data + FIRST_PIECE_SIZE))
		return false;
	cpython_hash_data(w, bytes, w->text, w->layout.cpython.bytes_data,
			  field(__u64, w->text, w->layout.cpython.bytes_size), MAX_CODE_PART);
	return true;
}

/* Leaves a hash of a string's content in w->word: Python's own, if that has been computed. */
__noinline int cpython_hash_string(struct interp_walker *w, __u64 string)
{
	struct cpython_text text;
	const void *start;

	if (!w)
		return false;
	start = read_clustered(w, string, w->layout.cpython.string_other_data + FIRST_PIECE_SIZE);
	if (!start)
		return false;
	text = cpython_text(w, start);
	if (!text.width)
		return false;
	w->word = field(__u64, start, w->layout.cpython.string_length + sizeof(__u64));
	if (w->word == -1ULL)
		cpython_hash_data(w, string, start, text.offset, text.size, MAX_CODE_TEXT);
	return true;
}

__noinline int cpython_add_string(struct interp_walker *w, __u32 part, __u64 string)
{
	struct cpython_text text;

	if (!w || !read_object(w->text, string, w->layout.cpython.string_other_data))
		return false;
	text = cpython_text(w, w->text);
	return add_note_part(w, part, string + text.offset, text.size, text.width);
}

/* A table that is too long is cut. Its start still gives the lines for the start of the code. */
static __always_inline bool cpython_add_lines(struct interp_walker *w, __u64 bytes)
{
	const struct cpython_layout *layout = &w->layout.cpython;
	__u64 size = read_word(w, bytes + layout->bytes_size);

	return add_note_part(w, CODE_LINES, bytes + layout->bytes_data,
			     size < MAX_CODE_PART ? size : MAX_CODE_PART, 0);
}

static __always_inline bool cpython_is_code_type(struct interp_walker *w, __u64 type)
{
	const struct cpython_layout *layout = &w->layout.cpython;

	return type == w->bias + layout->code_type ||
	       (layout->code_type_pointer &&
		type == read_word(w, w->bias + layout->code_type_pointer));
}

/*
 * When a code object is freed, the next one often gets the same address, and so do its strings. So
 * the ID is a hash of the strings' contents, and not only of the address.
 */
__noinline int cpython_read_code(struct interp_walker *w)
{
	const struct cpython_layout *layout;
	__u64 name, file, lines, hash;
	struct cpython_walk *walk;
	const void *code;
	__u32 first_line;

	if (!w)
		return false;
	layout = &w->layout.cpython;
	walk = &w->cpython;
	code = read_clustered(w, walk->code.address,
			      (layout->code_copies ?: layout->code_lines) + sizeof(__u64));
	if (!code || !cpython_is_code_type(w, field(__u64, code, layout->object_type)))
		return false;
	walk->code.copies = field(__u64, code, layout->code_copies);
	walk->code.flags = field(__u32, code, layout->code_flags);
	name = field(__u64, code, layout->code_name);
	file = field(__u64, code, layout->code_file);
	lines = field(__u64, code, layout->code_lines);
	first_line = field(__u32, code, layout->code_first_line);

	if (file != walk->file) {
		if (!cpython_hash_string(w, file))
			return false;
		walk->file = file;
		walk->file_hash = w->word;
	}
	if (!cpython_hash_string(w, name))
		return false;
	hash = mix(mix(w->word, walk->file_hash), walk->code.address + first_line);
	if (settings.lines) {
		if (!cpython_hash_lines(w, lines))
			return false;
		hash = mix(hash, w->word);
	}

	return set_code(w, hash, first_line) ||
	       (cpython_add_string(w, CODE_NAME, name) && cpython_add_string(w, CODE_FILE, file) &&
		(!settings.lines || cpython_add_lines(w, lines)) && send_note(w));
}

/*
 * Nothing signals that a code object has been freed, so a cache entry is valid only during the
 * current walk, whose frames keep the object alive. That still saves most reads in a recursion.
 */
static __always_inline bool cpython_find_code(struct interp_walker *w, __u64 address)
{
	__u64 key = mix(RUNTIME_cpython, address);
	struct code_slot *slot = find_code_slot(w, key);
	struct cpython_cached_code *code = &w->cpython.code;

	if (slot->key == key && slot->cpython.walk == w->cpython_cache.walks) {
		*code = slot->cpython;
		w->code_id = code->id;
		return true;
	}
	code->address = address;
	if (!cpython_read_code(w))
		return false;
	code->id = w->code_id;
	code->walk = w->cpython_cache.walks;
	slot->cpython = *code;
	slot->key = key;
	return true;
}
