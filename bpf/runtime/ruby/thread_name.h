/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Reads Thread#name, which is nil or a frozen string in the rb_thread_t. */
#pragma once

#include "bpf/runtime/ruby/object.h"

/* How far the name is behind root_fiber. The scheduler and a count lie between them. */
#define RUBY_ROOT_FIBER_TO_NAME 24

#define RUBY_MAX_NIL 8 /* nil is 8 in 3.1, and 4 from 3.2 */

/* Sets w->code_id for add_thread_name(), and returns whether it could. Overwrites w->text. */
__noinline int ruby_read_thread_name(struct interp_walker *w, __u64 thread)
{
	const struct ruby_text *text;
	__u64 name;

	if (!w)
		return false;
	text = &w->ruby.string;
	name = read_word(w, thread + w->layout.ruby.thread_root_fiber + RUBY_ROOT_FIBER_TO_NAME);
	w->code_id = 0;
	if (name && name <= RUBY_MAX_NIL)
		return true;
	if (!ruby_read_string(w, name))
		return false;
	/* The hash covers only the end of a long name, so the string's address is mixed in. */
	return set_thread_name(w, mix(w->word, text->size > RUBY_HASHED_BYTES ? name : 0)) ||
	       (add_note_part(w, CODE_NAME, text->address, text->size, 0) && send_note(w));
}
