/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Turns a control frame's iseq (instruction sequence) and method entry into a code ID, and sends
 * the names of new code to user space. The results are kept in the code cache for as long as gc.h
 * allows.
 */
#pragma once

#include "bpf/runtime/ruby/class.h"
#include "bpf/runtime/ruby/gc.h"

#define RUBY_BODY_SIZE 176
#define RUBY_MAX_CLAUSE_DEPTH 16
#define RUBY_ISEQ_RESCUE 4 /* ISEQ_TYPE_RESCUE; ensure and eval follow */
#define RUBY_ISEQ_EVAL 6
#define RUBY_METHOD_IS_RUBY 0
#define RUBY_METHOD_IS_C 1
#define RUBY_INTERNAL_PREFIX 0x616e7265746e693cULL /* "<interna" */

/* The start of rb_iseq_constant_body, which is the same in every release. */
struct ruby_body {
	__u32 type;
	__u32 size;
	__u64 instructions;
	__u64 parameters[6];
	__u64 path;
	__u64 base_label;
	__u64 label;
};

/* rb_callable_method_entry_t */
struct ruby_method_entry {
	__u64 flags;
	__u64 defined_class;
	__u64 definition;
	__u64 called_id;
	__u64 owner;
};

/* rb_method_definition_t */
struct ruby_method_definition {
	__u64 type;
	__u64 function; /* a C function or an iseq, by @type */
	__u64 unused[2];
	__u64 id;
};

static __always_inline struct ruby_cached_code *ruby_code(struct interp_walker *w)
{
	return &current_code_slot(w)->ruby;
}

/*
 * Reads the current frame's method entry into w->text, and returns its address or 0. Once a frame
 * has matched a regexp, its environment points to an svar, which points to the method entry.
 */
static __always_inline __u64 ruby_read_entry(struct interp_walker *w)
{
	__u64 address = w->ruby.entry;

	if (ruby_read(w, address) == RUBY_T_SVAR) {
		address = w->text[1];
		ruby_read(w, address);
	}
	return ruby_type(w->text[0]) == RUBY_T_METHOD_ENTRY ? address : 0;
}

static __always_inline bool ruby_borrows_label(__u32 type)
{
	return type >= RUBY_ISEQ_RESCUE && type <= RUBY_ISEQ_EVAL;
}

/*
 * w->object holds the iseq body of a rescue clause, an ensure clause or an eval. Sets w->word to
 * the label of the nearest parent iseq that is none of these.
 */
__noinline int ruby_find_outer_label(struct interp_walker *w)
{
	const struct ruby_body *body;
	__u64 parent;

	if (!w)
		return false;
	body = (void *)w->text;
	parent = field(__u64, w->object, w->layout.ruby.body_parent);
	for (int i = 0; i < RUBY_MAX_CLAUSE_DEPTH; i++) {
		if (ruby_read(w, parent) != RUBY_T_ISEQ ||
		    bpf_probe_read_user(w->text, RUBY_BODY_SIZE, (void *)w->text[2]))
			return false;
		w->word = body->label;
		if (!ruby_borrows_label(body->type))
			return true;
		parent = field(__u64, w->text, w->layout.ruby.body_parent);
	}
	return false;
}

/* This function and the next set w->word to a hash of the code's name and address. */
static __always_inline bool ruby_read_iseq(struct interp_walker *w, struct ruby_cached_code *code)
{
	const struct ruby_body *body = (void *)w->object;
	__u8 lines = w->layout.ruby.body_lines;

	if (ruby_read(w, w->ruby.iseq) != RUBY_T_ISEQ ||
	    bpf_probe_read_user(w->object, RUBY_BODY_SIZE, (void *)w->text[2]))
		return false;
	w->ruby.shared_flags &= w->text[0];
	if (!w->layout.ruby.body_parent || !ruby_borrows_label(body->type) ||
	    !ruby_find_outer_label(w))
		w->word = body->label;
	if (!ruby_read_string(w, w->word))
		return false;
	code->start = body->instructions;
	code->size = body->size;
	code->lines = field(__u64, w->object, lines);
	code->nr_lines = field(__u32, w->object, lines + 16);
	code->line_index = field(__u64, w->object, lines + 24);
	code->last_position = 0;
	w->ruby.texts.name = w->ruby.string;
	w->word = mix(mix(w->word, body->path), code->start + code->size);
	return true;
}

static __always_inline bool ruby_read_c_method(struct interp_walker *w,
					       struct ruby_cached_code *code, __u64 address)
{
	const struct ruby_method_definition *definition = (void *)w->object;

	if (bpf_probe_read_user(w->object, sizeof(*definition), (void *)address))
		return false;
	code->start = (definition->type & 0xf) == RUBY_METHOD_IS_C ? definition->function : 0;
	w->word = mix(definition->id, code->start);
	return true;
}

/*
 * Reads an iseq's path with ruby_read_string(). @paths is its pathobj: a string, or an array of the
 * path and the real path. The real path is used if the path is relative.
 */
__noinline int ruby_read_path(struct interp_walker *w, __u64 paths)
{
	__u64 path, start;

	if (!w)
		return false;
	path = ruby_array_item(w, paths, 0) ?: paths;
	if (!ruby_read_string(w, path))
		return false;
	start = read_word(w, w->ruby.string.address);
	if (start == RUBY_INTERNAL_PREFIX)
		ruby_code(w)->flags |= RUBY_CODE_INTERNAL;
	else if ((char)start != '/' && ruby_read_string(w, ruby_array_item(w, paths, 1)))
		return true;
	return ruby_read_string(w, path);
}

/* Adds @text to the code note, and clears @text unless it could not be read. */
static __always_inline void ruby_add_text(struct interp_walker *w, enum code_part part,
					  struct ruby_text *text)
{
	if (!text->size || add_note_part(w, part, text->address, text->size, 0))
		*text = (struct ruby_text){};
}

static __always_inline bool ruby_send_code(struct interp_walker *w)
{
	struct ruby_unread *texts = &w->ruby.texts;

	ruby_add_text(w, CODE_NAME, &texts->name);
	ruby_add_text(w, CODE_FILE, &texts->file);
	ruby_add_text(w, CODE_SCOPE, &texts->scope);
	if (texts->name.size | texts->file.size | texts->scope.size) {
		texts->bias = w->bias;
		*(struct ruby_unread *)note_end(w) = *texts;
		w->note.sizes[CODE_LINES] = sizeof(*texts);
	}
	return send_note(w);
}

/*
 * Sets w->ruby.string to the name of the current code's class, and w->word to a hash of that name.
 * A class can get a name at any time, and the name is final only once it is that of a constant.
 */
__noinline int ruby_hash_scope(struct interp_walker *w)
{
	struct ruby_cached_code *code;
	__u64 owner, hash = 0;

	if (!w)
		return false;
	code = ruby_code(w);
	owner = code->method + __builtin_offsetof(struct ruby_method_entry, owner);
	if (code->method && ruby_read_scope(w, read_word(w, owner), &code->flags)) {
		hash = w->word;
		code->is_anonymous = !ruby_starts_constant(read_word(w, w->ruby.string.address));
	} else {
		w->ruby.string.size = 0;
		code->is_anonymous = code->method != 0;
	}
	w->word = hash;
	return true;
}

/*
 * Sets w->code_id from the hash in w->word and from the code's names, and sends the names if they
 * are new. This must be inlined: the search for a class's name already takes the last of the eight
 * call frames that the verifier allows.
 */
static __always_inline bool ruby_name_code(struct interp_walker *w, struct ruby_cached_code *code)
{
	struct ruby_walk *walk = &w->ruby;
	__u64 hash = mix(w->word, code->method);

	code->flags = 0;
	if (walk->iseq) {
		if (!ruby_read_path(w, ((struct ruby_body *)w->object)->path))
			return false;
		walk->texts.file = walk->string;
	} else {
		if (!ruby_read_id(w, w->ruby_cache.process.symbol_table,
				  ((struct ruby_method_definition *)w->object)->id))
			w->word = walk->string.size = code->cycle = 0;
		walk->texts.name = walk->string;
		walk->texts.file.size = 0;
	}
	hash = mix(hash, w->word);
	ruby_hash_scope(w);
	code->scope = w->word;
	walk->texts.scope = walk->string;

	if (set_code(w, mix(hash, code->scope + code->flags), 0))
		return true;
	w->note.flags = code->flags;
	return ruby_send_code(w);
}

/*
 * Ruby may publish the innermost cfp before it has filled in the frame, which then holds parts of
 * an earlier frame. Returns true for a method frame whose iseq is not that of its method entry.
 */
static __always_inline bool ruby_is_incomplete(struct interp_walker *w, __u64 method, __u64 address)
{
	const struct ruby_method_definition *definition = (void *)w->object;

	if (!w->ruby.is_first || (w->ruby.flags & RUBY_FRAME_KIND) != RUBY_FRAME_METHOD)
		return false;
	return !method || bpf_probe_read_user(w->object, sizeof(*definition), (void *)address) ||
	       ((definition->type & 0xf) == RUBY_METHOD_IS_RUBY &&
		definition->function != w->ruby.iseq);
}

/* Reads the current frame's names, and fills in its slot of the code cache. */
__noinline int ruby_read_code(struct interp_walker *w, __u64 key)
{
	const struct ruby_method_entry *entry;
	struct ruby_cached_code *code;
	__u64 method;

	if (!w)
		return false;
	entry = (void *)w->text;
	method = ruby_read_entry(w);
	if (ruby_is_incomplete(w, method, entry->definition))
		return false;
	code = ruby_code(w);
	current_code_slot(w)->key = 0;
	code->method = method;
	w->ruby.shared_flags = method ? entry->flags : ~0ULL;
	if (w->ruby.iseq ? !ruby_read_iseq(w, code) :
			   !method || !ruby_read_c_method(w, code, entry->definition))
		return false;
	code->cycle = ruby_safe_cycle(w, w->ruby.shared_flags);
	if (!ruby_name_code(w, code))
		return false;
	code->id = w->code_id;
	current_code_slot(w)->key = key;
	return true;
}

/* The slow path of the check that the cache slot still describes the current frame. */
__noinline int ruby_has_same_method(struct interp_walker *w)
{
	const struct ruby_cached_code *code;

	if (!w)
		return false;
	code = ruby_code(w);
	if (code->method != w->ruby.entry && code->method != ruby_read_entry(w))
		return false;
	return !code->is_anonymous || (ruby_hash_scope(w) && w->word == code->scope);
}

/* Returns the current frame's code, from the cache if possible, or NULL if it cannot be read. */
static __always_inline struct ruby_cached_code *ruby_find_code(struct interp_walker *w)
{
	struct ruby_walk *walk = &w->ruby;
	__u64 key = mix(w->ruby_cache.process.key + globals.code_epoch, walk->iseq ?: walk->entry);
	struct code_slot *slot = find_code_slot(w, key);
	struct ruby_cached_code *code = &slot->ruby;

	if (slot->key == key && ruby_is_in_cycle(w, code->cycle) &&
	    ((code->method == walk->entry && !code->is_anonymous) || ruby_has_same_method(w)))
		return code;
	return ruby_read_code(w, key) ? code : NULL;
}
