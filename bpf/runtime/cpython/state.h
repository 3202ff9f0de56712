/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* What the CPython walker keeps between the rounds of its loops. */
#pragma once

#include <linux/types.h>
#include <stdbool.h>

struct cpython_cached_code {
	__u64 address;
	__u64 walk; /* the number of the one that read it */
	__u64 id;
	__u64 copies;
	__u32 flags;
};

struct cpython_walk {
	__u64 interpreter;
	__u64 thread; /* the next to look at */
	__u64 state;  /* the sampled thread's */
	__u64 cframe;
	__u64 frame;
	__u64 last_frame;
	__u64 mark; /* a frame that has been passed, to notice a circle by */
	__u64 steps;
	struct cpython_cached_code code; /* of the frame in hand */
	__u64 file;			 /* the string that @file_hash is of */
	__u64 file_hash;
	__u64 position;
	__u64 entry;
	struct cpython_start {
		__u64 cframe;
		__u64 frame;
		__u64 nr_words;
		__u32 nr_items;
		__u32 depth;
	} start; /* of the thread state in hand */
	__u32 nr_states;
	bool is_retry;
	bool has_thread;
	bool is_sound;
};

struct cpython_cache {
	__u64 walks; /* so far, which is the number of the current one */
};
