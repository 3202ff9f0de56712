/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * The Ruby walker's state. It is in map memory, since the verifier of Linux 6.1 mishandles loop
 * state on the stack. Helpers return results through it too, to stay within the BPF stack limit.
 */
#pragma once

#include <stdbool.h>

#include "bpf/runtime/ruby/abi.h"

#define RUBY_WINDOW_SIZE 2048
#define RUBY_PROCESSES 16
#define RUBY_NAME_BITS 9
#define RUBY_HEAP_ENV_BITS 4

/* VM_ENV_FLAG_* and VM_FRAME_FLAG_*, in the flags of an environment. */
#define RUBY_ENV_LOCAL 0x2
#define RUBY_FRAME_FINISH 0x20
#define RUBY_FRAME_BMETHOD 0x40 /* a block that define_method has made a method */
#define RUBY_FRAME_KIND 0x7fff0001

/* The VM_FRAME_MAGIC_* values that the walker treats specially. */
enum ruby_frame_kind {
	RUBY_FRAME_METHOD = 0x11110001,
	RUBY_FRAME_TOP = 0x44440001,
	RUBY_FRAME_C_METHOD = 0x55550001,
	RUBY_FRAME_C_BLOCK = 0x66660001,
	RUBY_FRAME_RESCUE = 0x78880001,
	RUBY_FRAME_DUMMY = 0x79990001,
};

/* The three words that end an environment. A frame's ep points at the last. */
struct ruby_env {
	__u64 entry;	/* a method entry, an svar that points to one, or something else */
	__u64 previous; /* the enclosing ep, with a tag in the low two bits */
	__u64 flags;
};

struct ruby_walk {
	__u64 tls;
	__u64 vm;
	__u64 tag;	    /* ec->tag: an address in the native stack of this fiber */
	__u64 stack_start;  /* ec->vm_stack: values grow up from here */
	__u64 stack_end;    /* control frames grow down from here */
	__u64 cfp;	    /* the next control frame to read */
	__u64 frames_start; /* the part of the VM stack that ruby_cache.frames holds */
	__u64 frames_size;
	struct ruby_gc {
		__u64 minor_cycle; /* see gc.h */
		__u64 major_cycle;
		bool is_marking;
		bool is_running;
	} gc;

	/* The current frame. */
	__u64 iseq; /* 0 for a C method */
	__u64 pc;
	__u64 flags;
	__u64 entry;
	struct ruby_env env;
	__u64 shared_flags; /* the object flags that both the iseq and the method entry have */

	struct ruby_text string; /* the result of ruby_read_string() */
	struct ruby_unread texts;
	bool may_recall;   /* the hashes of names may come from ruby_cache.names */
	bool has_recalled; /* one has, so @texts is incomplete */
	struct ruby_search {
		__u64 at;
		__u64 left;
		__u64 values;
		__u64 found;
		bool for_attached;
	} search;

	/*
	 * The state of the sample before the latest run of C methods and internal methods. If an
	 * internal method has called that run, the sample is rewound to here, which hides the run.
	 */
	struct ruby_run {
		__u64 nr_words;
		__u32 nr_items;
		__u32 depth;
	} run;
	bool is_first;	   /* the current frame is the innermost */
	bool has_saved_pc; /* the innermost frame's pc is up to date, even in JIT code */
	bool after_rescue;
	bool is_sound;
};

/* What searches have found out about a process. Each field is 0 until it has been found. */
struct ruby_process {
	__u64 key;
	__u64 context_slot; /* the index of ruby_current_ec among the TLS words, plus one */
	__u64 lock_queue;   /* the offset of the GVL's wait queue in rb_ractor_t */
	__u64 symbol_table;
	__u64 objspace;
	__u64 thread; /* a hash that identifies the thread that was last sampled */
	__u64 tls;    /* that thread's TLS block */
	__u64 ids[2]; /* of __classpath__ and of __attached__ */
};

/* An iseq or a C method in the code cache. What every frame needs is in the first cache line. */
struct ruby_cached_code {
	__u64 method; /* the method entry, or 0 */
	__u64 alias;  /* the ruby_alias() of another entry that is known to fit this code */
	__u64 cycle;  /* the GC cycle during which this slot is valid, or 0 */
	__u64 id;
	__u64 start; /* iseq_encoded, or the address of the C function */
	__u32 flags;
	bool is_anonymous; /* the class may still get a name */
	__u64 owner;	   /* the method entry's class */
	__u64 scope;	   /* a hash of that class's name */
	__u64 lines;
	__u64 line_index;
	__u32 size; /* of iseq_encoded, in words */
	__u32 nr_lines;
	__u32 last_position; /* the position that @last_line is for, plus one */
	__u32 last_line;
};

/* The hash of a name that many functions share: see names.h. */
struct ruby_name {
	__u64 key;
	__u64 hash; /* with the RUBY_CODE_ flags that the name implies in its low bits */
};

struct ruby_cache {
	struct ruby_process process; /* a copy of the sampled process's entry in @processes */
	__u64 salt; /* differs in each walk, and turns an address into its tag in @envs */
	struct ruby_heap_env {
		__u64 tag;
		struct ruby_env env;
	} envs[1 << RUBY_HEAP_ENV_BITS];
	struct ruby_process processes[RUBY_PROCESSES];
	/* The padding shows the verifier that a whole control frame fits at any masked offset. */
	__u64 frames[(RUBY_WINDOW_SIZE + 64) / sizeof(__u64)];
	struct ruby_name names[1 << RUBY_NAME_BITS];
};
