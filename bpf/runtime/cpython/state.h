/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The loop state and the caches of the CPython walker. */
#pragma once

#include <linux/types.h>
#include <stdbool.h>

struct cpython_cached_code {
	__u64 address;
	__u64 walk; /* the number of the walk that read the code object */
	__u64 id;
	__u64 copies;
	__u32 flags;
};

/* The attributes of one object, and a search among them. */
struct cpython_attributes {
	__u64 entries; /* the address of the first entry's key */
	__u64 stride;
	__u64 values; /* 0 if they are in the entries */
	__u64 name;
	__u64 slot;
	__u32 name_size;
	__u32 count;
	__u32 index;
};

struct cpython_walk {
	__u64 interpreter;
	__u64 thread; /* the next thread state to examine */
	__u64 state;  /* the sampled thread's state */
	__u64 cframe;
	__u64 frame;
	__u64 last_frame;
	__u64 mark; /* an earlier frame, for cycle detection */
	__u64 steps;
	struct cpython_cached_code code; /* of the current frame */
	__u64 file;			 /* the address of the string whose hash is @file_hash */
	__u64 file_hash;
	__u64 position;
	__u64 entry;
	struct cpython_start {
		__u64 cframe;
		__u64 frame;
		__u64 nr_words;
		__u32 nr_items;
		__u32 depth;
	} start; /* where the walk of the current thread state began, for a retry */
	__u32 nr_states;
	bool is_retry;
	bool has_thread;
	bool is_sound;
};

struct cpython_cache {
	__u64 walks; /* counts the walks, and so numbers the current one */
	struct cpython_attributes attributes;
	/* The entries at which a Thread's _name and _ident were last found. */
	__u32 name_hint;
	__u32 ident_hint;
};
