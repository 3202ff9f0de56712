/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* From a CPython code object to its ID, sending its names if they are new. */
#pragma once

#include "bpf/interp.h"

#define HASHED_TEXT_WORDS 12
#define MAX_STRING_LENGTH (1 << 20) /* a name that claims more is not one */

#define ALWAYS_CHECKED_FRAMES 4
#define MAX_TRUST_NSEC 50000000

struct cpython_text {
	__u64 offset; /* of the characters, in the string */
	__u64 size;
	__u32 width; /* 0 if it is not a compact string, as those of code objects are */
};

/* Of the string whose start is in w->text. */
static __always_inline struct cpython_text cpython_text(struct interp_walker *w)
{
	const struct cpython_layout *layout = &w->layout.cpython;
	__u32 state =
		field(__u32, w->text, layout->string_state) >> (layout->string_kind_shift & 31);
	__u64 length = field(__u64, w->text, layout->string_length);
	__u32 width = state & 8 && length <= MAX_STRING_LENGTH ? state & 7 : 0;

	return (struct cpython_text){
		.offset = state & 16 ? layout->string_ascii_data : layout->string_other_data,
		.size = length * width,
		.width = width,
	};
}

/* Of the start of the @size bytes at @offset in w->text. */
static __always_inline __u64 cpython_hash_start(struct interp_walker *w, __u64 offset, __u64 size)
{
	__u64 hash = size;

	for (__u64 done = 0; done < HASHED_TEXT_WORDS * 8 && done < size; done += 8) {
		__u64 word = field(__u64, w->text, offset + done), left = size - done;

		hash = mix(hash, left < 8 ? word << (64 - 8 * left) : word);
	}
	return hash;
}

/* Leaves a hash of a line table in w->word. The same source, compiled again, may have moved. */
__noinline int cpython_hash_lines(struct interp_walker *w, __u64 bytes)
{
	if (!w || !read_object(w->text, bytes,
			       w->layout.cpython.bytes_data + HASHED_TEXT_WORDS * sizeof(__u64)))
		return false;
	w->word = cpython_hash_start(w, w->layout.cpython.bytes_data,
				     field(__u64, w->text, w->layout.cpython.bytes_size));
	return true;
}

/* Leaves a hash of a string's content in w->word: Python's own, or if it has none, one of its
 * start. */
__noinline int cpython_hash_string(struct interp_walker *w, __u64 string)
{
	struct cpython_text text;
	__u64 hash;

	if (!w ||
	    !read_object(w->text, string,
			 w->layout.cpython.string_other_data + HASHED_TEXT_WORDS * sizeof(__u64)))
		return false;
	text = cpython_text(w);
	hash = field(__u64, w->text, w->layout.cpython.string_length + sizeof(__u64));
	if (hash == -1ULL)
		hash = cpython_hash_start(w, text.offset, text.size);
	w->word = mix(hash, text.size);
	return text.width != 0;
}

__noinline int cpython_add_string(struct interp_walker *w, __u32 part, __u64 string)
{
	struct cpython_text text;

	if (!w || !read_object(w->text, string, w->layout.cpython.string_other_data))
		return false;
	text = cpython_text(w);
	return add_note_part(w, part, string + text.offset, text.size, text.width);
}

/* The start of a table that is too long still serves the start of the code. */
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
 * Code objects are freed, and the next one gets the same address, as do its strings. So its ID
 * comes from what the strings say, and not only from where they are.
 */
__noinline int cpython_read_code(struct interp_walker *w)
{
	const struct cpython_layout *layout;
	__u64 name, file, lines, hash;
	struct cpython_walk *walk;
	__u32 first_line;

	if (!w)
		return false;
	layout = &w->layout.cpython;
	walk = &w->cpython;
	if (!read_object(w->object, walk->code,
			 (layout->code_copies ?: layout->code_lines) + sizeof(__u64)) ||
	    !cpython_is_code_type(w, field(__u64, w->object, layout->object_type)))
		return false;
	walk->copies = field(__u64, w->object, layout->code_copies);
	name = field(__u64, w->object, layout->code_name);
	file = field(__u64, w->object, layout->code_file);
	lines = field(__u64, w->object, layout->code_lines);
	first_line = field(__u32, w->object, layout->code_first_line);

	if (file != walk->file) {
		if (!cpython_hash_string(w, file))
			return false;
		walk->file = file;
		walk->file_hash = w->word;
	}
	if (!cpython_hash_string(w, name))
		return false;
	hash = mix(mix(w->word, walk->file_hash), walk->code + first_line);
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
 * Reading every frame's code object and strings would triple the cost of a sample. So beyond the
 * first frames, code that runs with the same globals is taken to be the same, for a 64th of the
 * time for which it has been seen to be. Code that comes and goes never earns that.
 */
static __always_inline bool cpython_find_code(struct interp_walker *w, __u64 code,
					      __u64 globals_dict, bool must_read)
{
	struct steady_code *steady = &w->steady[mix(0, code) >> (64 - STEADY_CODE_BITS)];
	__u64 key = mix(mix(code + globals.code_epoch, globals_dict), w->pid);
	__u64 now = w->header.time, trust;

	w->cpython.code = code;
	if (key == steady->key && now < steady->trusted_until &&
	    w->depth >= ALWAYS_CHECKED_FRAMES && !must_read) {
		w->code_id = steady->id;
		return true;
	}

	if (!cpython_read_code(w))
		return false;
	if (key != steady->key || w->code_id != steady->id)
		*steady = (struct steady_code){ key, w->code_id, now, 0 };
	trust = (now - steady->first_seen) / 64;
	steady->trusted_until = now + (trust < MAX_TRUST_NSEC ? trust : MAX_TRUST_NSEC);
	return true;
}
