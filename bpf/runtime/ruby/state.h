/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* What the Ruby walker keeps between the rounds of its loops, and between samples. */
#pragma once

#include <stdbool.h>

#include "bpf/runtime/ruby/abi.h"

#define RUBY_WINDOW_SIZE 2048
#define RUBY_PROCESSES 16

#define RUBY_ENV_LOCAL 0x2
#define RUBY_FRAME_FINISH 0x20
#define RUBY_FRAME_BMETHOD 0x40 /* a block that define_method has made a method */
#define RUBY_FRAME_KIND 0x7fff0001

enum ruby_frame_kind {
	RUBY_FRAME_METHOD = 0x11110001,
	RUBY_FRAME_BLOCK = 0x22220001,
	RUBY_FRAME_CLASS = 0x33330001,
	RUBY_FRAME_TOP = 0x44440001,
	RUBY_FRAME_C_METHOD = 0x55550001,
	RUBY_FRAME_C_BLOCK = 0x66660001,
	RUBY_FRAME_EVAL = 0x77770001,
	RUBY_FRAME_RESCUE = 0x78880001,
	RUBY_FRAME_DUMMY = 0x79990001,
};

/* The three words that end an environment. A frame's ep points at the last. */
struct ruby_env {
	__u64 entry;	/* a method entry, something that leads to one, or neither */
	__u64 previous; /* with two bits of tag */
	__u64 flags;
};

struct ruby_walk {
	__u64 tls;
	__u64 vm;
	__u64 tag;	   /* an address in the native stack that goes with these frames */
	__u64 stack_start; /* values grow up from here */
	__u64 stack_end;   /* and control frames down from here */
	__u64 frame;	   /* the next to read */
	__u64 frames_start;
	__u64 frames_size;
	struct ruby_gc {
		__u64 minor_cycle; /* as ruby_gc.h has them */
		__u64 major_cycle;
		bool is_marking;
		bool is_running;
	} gc;

	/* The frame in hand. */
	__u64 iseq; /* 0 for a C method */
	__u64 pc;
	__u64 flags;
	__u64 entry;
	struct ruby_env env;
	__u64 shared_flags; /* those that its instruction sequence and method entry both have */

	struct ruby_text string; /* the last that was read */
	struct ruby_unread texts;
	struct ruby_search {
		__u64 at;
		__u64 left;
		__u64 values;
		__u64 found;
		bool for_attached;
	} search;

	/* Where the frames that an internal method would hide begin. */
	struct ruby_run {
		__u64 nr_words;
		__u32 nr_items;
		__u32 depth;
	} run;
	bool is_first;
	bool has_saved_pc; /* the innermost frame has, even if it is compiled */
	bool after_rescue;
	bool is_sound;
};

/* What it took a search to learn of a process. Each is 0 until then. */
struct ruby_process {
	__u64 key;
	__u64 context_slot; /* in its thread-local variables, plus one */
	__u64 lock_queue;   /* its offset in a ractor */
	__u64 symbol_table;
	__u64 ids[2]; /* of __classpath__ and of __attached__ */
};

/* An instruction sequence or a C method, as it was when last read. */
struct ruby_cached_code {
	__u64 method; /* its entry, or 0 */
	__u64 cycle;  /* of the collector, within which neither is freed; or 0 */
	__u64 id;
	__u64 scope; /* a hash of that name */
	__u64 start; /* of the instructions, or the C function */
	__u64 lines;
	__u64 line_index;
	__u32 size; /* in words */
	__u32 nr_lines;
	__u32 flags;
	__u32 last_position; /* plus one */
	__u32 last_line;
	bool is_anonymous; /* its class may yet get a name */
};

struct ruby_cache {
	struct ruby_process process; /* the one in hand */
	struct ruby_process processes[RUBY_PROCESSES];
	__u64 frames[(RUBY_WINDOW_SIZE + 64) / sizeof(__u64)];
};
