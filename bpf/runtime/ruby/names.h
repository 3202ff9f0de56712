/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Hashes the names that many functions share: the path of a file, the name of a class, and the name
 * of an ID. Each takes five to ten reads. The code cache expires with every major collection, so
 * these hashes are cached too, and the first function of a file or a class pays for the others.
 *
 * A hash is enough for a code ID that user space knows. For any other, the caller must clear
 * may_recall and ask again, which leaves the name's address and size in w->ruby.string.
 */
#pragma once

#include "bpf/runtime/ruby/class.h"

#define RUBY_INTERNAL_PREFIX 0x616e7265746e693cULL /* "<interna" */
#define RUBY_CODE_FLAGS (RUBY_CODE_SINGLETON | RUBY_CODE_INTERNAL)

/* In place of a GC cycle, for an ID, which is never reused. */
#define RUBY_FOREVER 4

enum ruby_name_kind {
	RUBY_PATH,  /* of an iseq's pathobj */
	RUBY_SCOPE, /* of a method entry's owner */
	RUBY_ID,
};

static __always_inline struct ruby_cached_code *ruby_code(struct interp_walker *w)
{
	return &current_code_slot(w)->ruby;
}

/*
 * Reads an iseq's path with ruby_read_string(). @paths is its pathobj: a string, or an array of the
 * path and the real path. The real path is used if the path is relative.
 */
static __always_inline bool ruby_read_path(struct interp_walker *w, __u64 paths, __u32 *flags)
{
	__u64 path = ruby_array_item(w, paths, 0) ?: paths, start;

	if (!ruby_read_string(w, path))
		return false;
	start = ruby_string_start(w);
	if (start == RUBY_INTERNAL_PREFIX)
		*flags |= RUBY_CODE_INTERNAL;
	else if ((char)start != '/')
		return ruby_read_string(w, ruby_array_item(w, paths, 1)) ||
		       ruby_read_string(w, path);
	return true;
}

/*
 * Sets w->word to the hash of the name of @object, which belongs to the current code, and adds what
 * the name implies to that code. Returns false, with an empty name, if there is none.
 *
 * A class can get a name at any time, and the name is final only once it is that of a constant.
 */
__noinline int ruby_hash_name(struct interp_walker *w, __u32 kind, __u64 object)
{
	struct ruby_cached_code *code;
	struct ruby_name *name;
	__u32 flags = 0;
	bool is_found;
	__u64 key;

	if (!w)
		return false;
	code = ruby_code(w);
	key = mix(w->ruby_cache.process.key + kind, object);
	name = within_reach(&w->ruby_cache.names[key >> (64 - RUBY_NAME_BITS)]);
	key += kind == RUBY_ID ? RUBY_FOREVER : code->cycle;
	if (w->ruby.may_recall && name->key == key) {
		code->flags |= name->hash & RUBY_CODE_FLAGS;
		w->word = name->hash;
		w->ruby.has_recalled = true;
		return true;
	}

	if (kind == RUBY_SCOPE)
		is_found = ruby_read_scope(w, object, &flags);
	else if (kind == RUBY_PATH)
		is_found = ruby_read_path(w, object, &flags);
	else
		is_found = ruby_read_id(w, w->ruby_cache.process.symbol_table, object);
	code->flags |= flags;
	if (!is_found)
		w->word = w->ruby.string.size = 0;
	w->word = (w->word & ~RUBY_CODE_FLAGS) | flags;
	if (kind == RUBY_SCOPE && (!is_found || !ruby_starts_constant(ruby_string_start(w))))
		code->is_anonymous = true;
	else if (is_found && code->cycle)
		*name = (struct ruby_name){ key, w->word };
	return is_found;
}
