/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Follows one kind of list with which a process registers generated code: see lists.h.
 *
 * A list has no history, so it is read again as samples come. An object is known to have been there
 * from the first reading that showed it to the last. Samples just outside that time are given to it
 * too, but only until the process is seen to replace objects.
 */
#pragma once

#include "process/jit/index.h"
#include "process/jit/lists.h"

enum jit_list_kind {
	JIT_LIST_GDB,
	JIT_LIST_LIBGCC,
};

/* Set @kind, and zero the rest. */
struct jit_list {
	enum jit_list_kind kind;
	struct jit_index index;
	u64 read_time;	/* when the index last matched the list */
	u64 next_time;	/* the list is not walked again before then */
	u64 signature;	/* as of @read_time */
	bool has_lost;	/* an object has been unregistered */
	bool replaces;	/* and another has been registered since */
	bool has_ended; /* the last attempt could not read the process at all */
};

/* The object that described @address at @memory.since, or NULL. @anchors lead to the lists. */
const struct jit_object *jit_list_find(struct jit_list *list, struct memory memory,
				       const range_list *anchors, u64 address);
