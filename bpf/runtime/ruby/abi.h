/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Where one build of CRuby keeps what its walker reads. */
#pragma once

#include <linux/types.h>

/* How a thread's copy of the file's thread-local variables is found. */
enum ruby_tls {
	RUBY_TLS_FIXED,	     /* at tls_offset from the thread pointer */
	RUBY_TLS_OFFSET,     /* tls_word has what to add to that */
	RUBY_TLS_MODULE,     /* tls_word has the file's index in the thread's vector */
	RUBY_TLS_DESCRIPTOR, /* tls_word is an offset, or after dlopen() points to an index */
};

/* Where a class keeps its name, and a singleton class its object. */
enum ruby_class_names {
	RUBY_NAMES_IN_TABLE,  /* 3.1: hidden instance variables, in a hash table */
	RUBY_NAMES_BY_SHAPE,  /* 3.2: the same, in an array that the class's shape describes */
	RUBY_NAMES_IN_FIELDS, /* from 3.3 */
};

#define RUBY_MAX_TLS_SIZE 8192
#define RUBY_MAX_SYMBOL_TABLES 8

/* The flags of a code note. */
#define RUBY_CODE_SINGLETON 1 /* its scope is the class whose singleton class has the method */
#define RUBY_CODE_INTERNAL 2  /* it is part of the interpreter, though written in Ruby */

struct ruby_text {
	__u64 address;
	__u64 size;
};

/*
 * The names of built-in code lie in its file, in pages that a forked child does not have until it
 * touches them. A code note has this in the place of a line table if any of its texts is missing.
 */
struct ruby_unread {
	__u64 bias;
	struct ruby_text name; /* each 0 if the note has it */
	struct ruby_text file;
	struct ruby_text scope;
};

/* Offsets in bytes, named by structure and field. */
struct ruby_layout {
	__u64 tls_word; /* its address in the file */
	__s64 tls_offset;
	__u32 tls_size;
	__u8 tls; /* enum ruby_tls */
	__s8 tls_vector;
	__u8 tls_vector_stride;

	__u8 thread_context;
	__u16 thread_queue; /* its node in the queue for the lock */
	__u16 thread_root_fiber;
	__u64 symbol_tables[RUBY_MAX_SYMBOL_TABLES]; /* what may be ruby_global_symbols; or 0 */
	__u16 vm_objspace;			     /* 0 if it is not known */
	__u16 vm_shapes;			     /* likewise */
	__u16 objspace_count;			     /* of collections; likewise */
	__u8 vm_lock_owner;
	__u8 objspace_flags;
	__u8 yields_in_lock;

	__u8 frame_size;
	__u8 body_lines;    /* insns_info */
	__u8 body_parent;   /* 0 where clauses and evals go by labels of their own */
	__u8 last_operator; /* an ID up to this is its own serial number */
	__u8 class_names;   /* enum ruby_class_names */
	__u8 class_path;
	__u8 class_attached;
	__u16 singleton_flag;
	__u8 old_flags;		/* all set in an object that only a major collection can free */
	__u8 array_length_mask; /* of an embedded array, in its flags */
	__u8 has_short_strings; /* an embedded string's length is in its flags too */

	/* What the release's own backtraces leave out. */
	__u8 merges_rescue;  /* the frame that a rescue or ensure clause belongs to */
	__u8 hides_internal; /* the C methods that internal ones call */
};

/* For struct jit_runtime. One build has both, and only its process shows which runs. */
enum ruby_jit {
	RUBY_YJIT,
	RUBY_ZJIT
};
