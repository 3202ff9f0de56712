/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Names a Method. Its ConstMethod has the bytecode, the line table, and the index of its name in
 * the ConstantPool, which in turn leads to the class.
 */
#pragma once

#include "bpf/runtime/hotspot/vm.h"

#define HOTSPOT_HAS_LINES 1 /* a flag of a ConstMethod */
#define HOTSPOT_MAX_STUB_NAME 64

/* Mixes the @size bytes at @address into h->hash. Of a long text, only the end counts. */
__noinline int hotspot_hash_text(struct interp_walker *w, __u64 address, __u64 size)
{
	__u64 count = size < INTERP_OBJECT_SIZE ? size : INTERP_OBJECT_SIZE - 1, hash;

	if (!w)
		return false;
	hash = mix(w->hotspot.hash, count < size ? address + size : size);
	opaque(count);
	w->text[count % INTERP_OBJECT_SIZE / sizeof(__u64)] = 0;
	if (bpf_probe_read_user(w->text, count % INTERP_OBJECT_SIZE,
				(void *)(address + size - count)))
		return false;
#pragma nounroll
	for (__u32 i = 0; i < INTERP_OBJECT_SIZE / sizeof(__u64) && i * sizeof(__u64) < count; i++)
		hash = mix(hash, w->text[i]);
	w->hotspot.hash = hash;
	return true;
}

/* Finds the text of one of h->names. */
__noinline int hotspot_read_symbol(struct interp_walker *w, __u32 part)
{
	struct hotspot_walk *h;
	__u64 symbol;

	if (!w || part >= CODE_LINES)
		return false;
	h = &w->hotspot;
	h->name_sizes[part] = 0;
	if (!h->names.symbols[part])
		return true;
	symbol = read_word(w, h->names.symbols[part]);
	h->name_addresses[part] = symbol + h->names.symbol.body;
	return !bpf_probe_read_user(&h->name_sizes[part], sizeof(__u16),
				    (void *)(symbol + h->names.symbol.length));
}

/* The line table follows the bytecode. Its size is not stored, so what follows it is sent too. */
static __always_inline void hotspot_find_lines(struct interp_walker *w, __u64 const_method)
{
	const struct hotspot_layout *layout = &w->layout.hotspot;
	__u64 end = const_method + field(__u32, w->object, layout->const_words) * sizeof(__u64);
	struct hotspot_walk *h = &w->hotspot;

	h->names.lines = h->bytecode + h->bytecode_size;
	h->names.lines_size = 0;
	if (settings.lines && field(__u8, w->object, layout->const_flags) & HOTSPOT_HAS_LINES)
		h->names.lines_size =
			end - h->names.lines < MAX_CODE_PART ? end - h->names.lines : MAX_CODE_PART;
}

/* Fills in h->names and the bytecode's place. Returns false if @method is not a Method. */
static __always_inline bool hotspot_find_names(struct interp_walker *w, __u64 method)
{
	const struct hotspot_layout *layout = &w->layout.hotspot;
	__u64 address = read_word(w, method + layout->method_const), class;
	struct hotspot_walk *h = &w->hotspot;
	__u32 name, source;

	if ((method | address) % sizeof(__u64) ||
	    !read_object(w->object, address, layout->const_size))
		return false;
	h->bytecode = address + layout->const_size;
	h->bytecode_size = field(__u16, w->object, layout->const_code_size);
	hotspot_find_lines(w, address);
	name = field(__u16, w->object, layout->const_name);

	address = field(__u64, w->object, layout->const_pool);
	if (!read_object(w->object, address, layout->pool_size) || !name ||
	    name >= field(__u32, w->object, layout->pool_length) ||
	    field(__u32, w->object, layout->pool_length) >> 16)
		return false;
	class = field(__u64, w->object, layout->pool_holder);
	source = layout->pool_source ? field(__u16, w->object, layout->pool_source) :
				       (__u16)read_word(w, class + layout->class_source);
	address += layout->pool_size;
	h->names.symbols[CODE_NAME] = address + name * sizeof(__u64);
	h->names.symbols[CODE_FILE] = source ? address + source * sizeof(__u64) : 0;
	h->names.symbols[CODE_SCOPE] = class + layout->class_name;
	h->names.symbol = layout->symbol;
	return class && class % sizeof(__u64) == 0;
}

static __always_inline __u32 hotspot_release_flags(struct interp_walker *w)
{
	return w->layout.hotspot.release << HOTSPOT_CODE_RELEASE_SHIFT;
}

static __always_inline bool hotspot_send_names(struct interp_walker *w)
{
	struct hotspot_walk *h = &w->hotspot;

	h->hash = hotspot_release_flags(w);
	for (__u32 part = 0; part < CODE_LINES; part++)
		if (!hotspot_read_symbol(w, part) ||
		    !hotspot_hash_text(w, h->name_addresses[part], h->name_sizes[part]))
			return false;
	/* A table starts with its first line, which tells overloads apart. */
	if (h->names.lines_size &&
	    !hotspot_hash_text(w, h->names.lines,
			       h->names.lines_size < INTERP_OBJECT_SIZE ? h->names.lines_size :
									  INTERP_OBJECT_SIZE - 1))
		return false;
	if (set_code(w, mix(h->hash, h->names.lines_size), 0))
		return true;
	w->note.flags = hotspot_release_flags(w);
	for (__u32 part = 0; part < CODE_LINES; part++)
		if (!add_note_part(w, part, h->name_addresses[part], h->name_sizes[part], 0))
			return false;
	return add_note_part(w, CODE_LINES, h->names.lines, h->names.lines_size, 0) && send_note(w);
}

/* User space has to read these names while the process lives, so it is woken at once. */
static __always_inline bool hotspot_send_unread(struct interp_walker *w, __u64 method)
{
	if (set_code(w, mix(w->hotspot.epoch, method), 0))
		return true;
	*(struct hotspot_unread *)w->note_bytes = w->hotspot.names;
	w->note.sizes[CODE_LINES] = sizeof(struct hotspot_unread);
	w->note.flags = HOTSPOT_CODE_UNREAD | hotspot_release_flags(w);
	w->is_urgent = true;
	return send_note(w);
}

__noinline int hotspot_learn_method(struct interp_walker *w, __u64 method)
{
	struct hotspot_walk *h;

	if (!w || !hotspot_find_names(w, method) ||
	    !(hotspot_send_names(w) || hotspot_send_unread(w, method)))
		return false;
	h = &w->hotspot;
	memo_put(w, hotspot_key(w, HOTSPOT_MEMO_METHOD, method), h->epoch,
		 (__u64[]){ w->code_id, h->bytecode, h->bytecode_size });
	return true;
}

/* Sets w->code_id, h->bytecode and h->bytecode_size. */
static __always_inline bool hotspot_read_method(struct interp_walker *w, __u64 method)
{
	if (!memo_get(w, hotspot_key(w, HOTSPOT_MEMO_METHOD, method), w->hotspot.epoch))
		return hotspot_learn_method(w, method);
	w->code_id = w->memo[0];
	w->hotspot.bytecode = w->memo[1];
	w->hotspot.bytecode_size = w->memo[2];
	return true;
}

/* Sets w->code_id for a blob that is no method, from the C string at @name. */
__noinline int hotspot_name_stub(struct interp_walker *w, __u64 name)
{
	long size;

	if (!w)
		return false;
	size = bpf_probe_read_user_str(w->object, HOTSPOT_MAX_STUB_NAME, (void *)name) - 1;
	w->hotspot.hash = HOTSPOT_CODE_STUB;
	if (size <= 0 || !hotspot_hash_text(w, name, size))
		return false;
	if (set_code(w, w->hotspot.hash, 0))
		return true;
	w->note.flags = HOTSPOT_CODE_STUB;
	return add_note_part(w, CODE_NAME, name, size, 0) && send_note(w);
}
