/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The layout of one build of CRuby, which user space finds and the walker reads by. */
#pragma once

#include <linux/types.h>

#include "bpf/abi/tls_block.h"

/* Where a class stores its name (classpath), and a singleton class its attached object. */
enum ruby_class_names {
	RUBY_NAMES_IN_TABLE,  /* 3.1: hidden instance variables, in an st_table */
	RUBY_NAMES_BY_SHAPE,  /* 3.2: the same, in an array that the class's shape describes */
	RUBY_NAMES_IN_FIELDS, /* from 3.3: fields of rb_classext_t */
};

#define RUBY_MAX_SYMBOL_TABLES 8

/* The flags of a code note. */
#define RUBY_CODE_SINGLETON 1 /* a singleton method: the scope is the attached class */
#define RUBY_CODE_INTERNAL 2  /* built-in code that is written in Ruby: <internal:...> */

struct ruby_text {
	__u64 address;
	__u64 size;
};

/*
 * The names of built-in code are constants in Ruby's file, and a forked child does not have those
 * pages until it touches them. If BPF cannot read one of the strings, the code note carries this
 * struct as its CODE_LINES, and user space reads the rest.
 */
struct ruby_unread {
	__u64 bias;
	struct ruby_text name; /* each of the three is 0 if the note has that string */
	struct ruby_text file;
	struct ruby_text scope;
};

/* Offsets in bytes, named by structure and field. */
struct ruby_layout {
	struct tls_block tls;

	__u8 thread_context; /* rb_thread_t.ec */
	__u16 thread_queue;  /* the thread's node in the wait queue of the GVL */
	__u16 thread_root_fiber;
	__u64 symbol_tables[RUBY_MAX_SYMBOL_TABLES]; /* candidates for ruby_global_symbols, or 0 */
	__u16 vm_objspace;			     /* 0 if unknown */
	__u16 vm_shapes;			     /* the shape list; 0 if unknown */
	__u16 objspace_count;			     /* the number of collections; 0 if unknown */
	__u8 vm_lock_owner;
	__u8 objspace_flags;
	__u8 yields_in_lock; /* a flag: a thread that yields the GVL waits on a futex inside it */

	__u8 frame_size;    /* sizeof(rb_control_frame_t) */
	__u8 body_lines;    /* insns_info */
	__u8 body_parent;   /* parent_iseq; 0 if rescue, ensure and eval keep their own labels */
	__u8 last_operator; /* an ID up to this is its own serial number */
	__u8 class_names;   /* enum ruby_class_names */
	__u8 class_path;
	__u8 class_attached;
	__u16 singleton_flag;
	__u8 old_flags;		/* all are set in an old object, which only a major GC frees */
	__u8 array_length_mask; /* for the length in an embedded array's flags */
	__u8 has_short_strings; /* an embedded string's length is in its flags too */

	/* Flags for the frames that this release's own backtraces leave out. */
	__u8 merges_rescue;  /* the frame that a rescue or ensure clause belongs to */
	__u8 hides_internal; /* the C methods that <internal:...> methods call */
};

/* The variant in struct jit_runtime. A build can have both compilers, so it is per process. */
enum ruby_jit {
	RUBY_YJIT,
	RUBY_ZJIT
};
