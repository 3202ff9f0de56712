/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Finds the scope of a method: the name of the class or module that owns it, as backtraces print it
 * before the method's name. Up to Ruby 3.2, that name is a hidden instance variable.
 */
#pragma once

#include "bpf/runtime/ruby/object.h"

#define RUBY_MAX_CLASS_VARIABLES 1024
#define RUBY_ID_SCOPE_MASK 0xe /* 0 for a name like that of a local variable */

/* The first eight bytes of "__classpath__" and of "__attached__". */
#define RUBY_CLASSPATH 0x707373616c635f5fULL
#define RUBY_ATTACHED 0x6863617474615f5fULL

/* st_table_entry */
struct ruby_table_entry {
	__u64 hash; /* all ones in a deleted entry */
	__u64 key;
	__u64 value;
};

/* rb_shape_t, as of 3.2 */
struct ruby_shape {
	__u64 edges;
	__u64 name;
	__u32 nr_values;
	__u32 capacity;
	__u8 type;
	__u32 parent;
};

#define RUBY_SHAPE_ROOT 0
#define RUBY_SHAPE_VARIABLE 1

/*
 * Returns whether @id is that of __classpath__ or of __attached__, whichever is being searched for.
 * Each process numbers its IDs differently, so names are compared until the first match.
 */
static __always_inline bool ruby_is_wanted(struct interp_walker *w, __u64 id)
{
	struct ruby_process *process = &w->ruby_cache.process;
	bool for_attached = w->ruby.search.for_attached;
	__u64 *wanted = for_attached ? &process->ids[1] : &process->ids[0];

	if (!*wanted && !(id & RUBY_ID_SCOPE_MASK) && ruby_read_id(w, process->symbol_table, id) &&
	    ruby_string_is(w, for_attached ? RUBY_ATTACHED : RUBY_CLASSPATH, 13 - for_attached))
		*wanted = id;
	return id && id == *wanted;
}

/* Tests one instance variable of the class: the next st_table entry, or the next parent shape. */
static long ruby_try_variable(__u32 index, struct interp_walker **context)
{
	struct interp_walker *w = *context;
	struct ruby_search *search = &w->ruby.search;
	const struct ruby_table_entry *entry = (void *)w->text;
	const struct ruby_shape *shape = (void *)w->text;
	__u64 id;

	if (w->layout.ruby.class_names == RUBY_NAMES_IN_TABLE) {
		if (!search->left-- || !read_object(w->text, search->at, sizeof(*entry)))
			return 1;
		id = ~entry->hash ? entry->key : 0;
		search->found = search->at + __builtin_offsetof(struct ruby_table_entry, value);
		search->at += sizeof(*entry);
	} else {
		if (!read_object(w->text, search->at + search->left * sizeof(*shape),
				 sizeof(*shape)) ||
		    shape->type == RUBY_SHAPE_ROOT)
			return 1;
		id = shape->type == RUBY_SHAPE_VARIABLE ? shape->name : 0;
		search->found = search->values + (shape->nr_values - 1) * sizeof(__u64);
		search->left = shape->parent;
	}
	if (ruby_is_wanted(w, id))
		return 1;
	search->found = 0;
	return 0;
}

/*
 * Sets w->word to the classpath of @class, or with @for_attached to its attached object, or to 0 if
 * there is none. The caller must have read the start of @class into w->text.
 */
__noinline int ruby_class_value(struct interp_walker *w, __u64 class, int for_attached)
{
	const struct ruby_layout *layout;
	struct ruby_search *search;

	if (!w)
		return false;
	layout = &w->layout.ruby;
	search = &w->ruby.search;
	*search = (struct ruby_search){ .for_attached = for_attached };
	if (layout->class_names == RUBY_NAMES_IN_FIELDS) {
		read_word(w, class + (for_attached ? layout->class_attached : layout->class_path));
		return true;
	}
	if (layout->class_names == RUBY_NAMES_IN_TABLE) {
		bpf_probe_read_user(w->text, 7 * sizeof(__u64),
				    (void *)read_word(w, w->text[3] + sizeof(__u64)));
		search->left = w->text[5]; /* entries_bound */
		search->at = w->text[6];
	} else {
		search->left = w->text[0] >> 32;
		search->values = w->text[4];
		search->at = layout->vm_shapes ? read_word(w, w->ruby.vm + layout->vm_shapes) : 0;
	}
	bpf_loop(RUBY_MAX_CLASS_VARIABLES, ruby_try_variable, &w, 0);
	read_word(w, search->found);
	return true;
}

static __always_inline bool ruby_read_class(struct interp_walker *w, __u64 object)
{
	enum ruby_type type = ruby_read(w, object);

	return type == RUBY_T_CLASS || type == RUBY_T_MODULE;
}

static __always_inline bool ruby_is_singleton(struct interp_walker *w)
{
	return ruby_type(w->text[0]) == RUBY_T_CLASS && w->text[0] & w->layout.ruby.singleton_flag;
}

static __always_inline bool ruby_starts_constant(__u8 byte)
{
	return (byte >= 'A' && byte <= 'Z') || byte >= 0x80;
}

/*
 * Reads the name of @owner with ruby_read_string(). Returns false for an anonymous class, and for
 * the singleton class of an object that is not a class or module.
 */
static __always_inline bool ruby_read_scope(struct interp_walker *w, __u64 owner, __u32 *flags)
{
	if (!ruby_read_class(w, owner))
		return false;
	if (ruby_is_singleton(w)) {
		*flags |= RUBY_CODE_SINGLETON;
		ruby_class_value(w, owner, true);
		owner = w->word;
		if (!ruby_read_class(w, owner))
			return false;
	}
	ruby_class_value(w, owner, false);
	return ruby_read_string(w, w->word);
}
