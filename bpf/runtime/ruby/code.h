/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Turns a control frame's iseq (instruction sequence) and method entry into a code ID, and sends
 * the names of new code to user space. The results are kept in the code cache for as long as gc.h
 * allows.
 */
#pragma once

#include "bpf/runtime/ruby/gc.h"
#include "bpf/runtime/ruby/names.h"

#define RUBY_BODY_SIZE 176
#define RUBY_MAX_CLAUSE_DEPTH 16
#define RUBY_ISEQ_RESCUE 4 /* ISEQ_TYPE_RESCUE; ensure and eval follow */
#define RUBY_ISEQ_EVAL 6
#define RUBY_METHOD_IS_RUBY 0
#define RUBY_METHOD_IS_C 1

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

/* Returns the hash of the name of the current code's class, and leaves the name as names.h says. */
static __always_inline __u64 ruby_hash_scope(struct interp_walker *w, struct ruby_cached_code *code)
{
	w->word = w->ruby.string.size = code->is_anonymous = 0;
	if (code->method)
		ruby_hash_name(w, RUBY_SCOPE, code->owner);
	return w->word;
}

/*
 * Sets w->code_id from the hash in w->word and from the code's names, and sends the names if they
 * are new. Fails if they are new and were not all read. This must be inlined: the search for a
 * class's name already takes the last of the eight call frames that the verifier allows.
 */
static __always_inline bool ruby_name_code(struct interp_walker *w, struct ruby_cached_code *code)
{
	struct ruby_walk *walk = &w->ruby;
	__u64 hash = mix(w->word, code->method);

	code->flags = 0;
	if (walk->iseq) {
		if (!ruby_hash_name(w, RUBY_PATH, ((struct ruby_body *)w->object)->path))
			return false;
		walk->texts.file = walk->string;
	} else {
		if (!ruby_hash_name(w, RUBY_ID, ((struct ruby_method_definition *)w->object)->id))
			code->cycle = 0;
		walk->texts.name = walk->string;
		walk->texts.file.size = 0;
	}
	hash = mix(hash, w->word);
	code->scope = ruby_hash_scope(w, code);
	walk->texts.scope = walk->string;

	if (set_code(w, mix(hash, code->scope + code->flags), 0))
		return true;
	w->note.flags = code->flags;
	return !walk->has_recalled && ruby_send_code(w);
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
__noinline int ruby_read_code(struct interp_walker *w, __u64 key, int may_recall)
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
	w->ruby.may_recall = may_recall;
	w->ruby.has_recalled = false;
	code->method = method;
	code->owner = entry->owner;
	code->alias = 0;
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

/* Identifies the current frame's entry, which may be young, up to the next collection. */
static __always_inline __u64 ruby_alias(const struct ruby_walk *walk)
{
	return walk->entry + walk->gc.minor_cycle * 0x9e3779b97f4a7c15ULL;
}

/*
 * The slow path of the check that the cache slot still describes the current frame. A module's
 * method has an entry for each class that includes the module, and all have the same owner.
 */
__noinline int ruby_has_same_method(struct interp_walker *w)
{
	const struct ruby_method_entry *entry;
	struct ruby_cached_code *code;
	__u64 method;

	if (!w)
		return false;
	entry = (void *)w->text;
	code = ruby_code(w);
	method = code->method == w->ruby.entry ? code->method : ruby_read_entry(w);
	if (method != code->method && (!method || !code->method || !w->ruby.iseq ||
				       w->ruby.is_first || entry->owner != code->owner))
		return false;
	if (!w->ruby.is_first)
		code->alias = ruby_alias(&w->ruby);
	if (!code->is_anonymous)
		return true;
	w->ruby.may_recall = false;
	return ruby_hash_scope(w, code) == code->scope;
}

/* Returns the current frame's code, from the cache if possible, or NULL if it cannot be read. */
static __always_inline struct ruby_cached_code *ruby_find_code(struct interp_walker *w)
{
	struct ruby_walk *walk = &w->ruby;
	__u64 key = mix(w->ruby_cache.process.key + globals.code_epoch, walk->iseq ?: walk->entry);
	struct code_slot *slot = find_code_slot(w, key);
	struct ruby_cached_code *code = &slot->ruby;

	if (slot->key == key && ruby_is_in_cycle(w, code->cycle) &&
	    (((code->method == walk->entry || code->alias == ruby_alias(walk)) &&
	      !code->is_anonymous) ||
	     ruby_has_same_method(w)))
		return code;
	return ruby_read_code(w, key, true) || ruby_read_code(w, key, false) ? code : NULL;
}
