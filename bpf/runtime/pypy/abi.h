/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * The layout of one build of PyPy, which user space finds and the walker reads by.
 *
 * PyPy gives each code object a unique ID for its own profiler, vmprof, and maintains three
 * structures even while vmprof is off:
 *
 * - each thread's vmprof stack, a linked list of the IDs that the thread is executing;
 * - the codemap, which maps the JIT's machine code to IDs;
 * - a weak list of all code objects, which is the only way from an ID to a name.
 *
 * The first two leave out calls that generated code makes. The walker recovers those calls from the
 * resume data of the JIT's guards, and from the chain of frame objects.
 */
#pragma once

#include <linux/types.h>

/* The GC header, with which every RPython object starts. */
struct pypy_header {
	__u32 type;
	__u32 flags;
};

struct pypy_string {
	struct pypy_header header;
	__u64 hash;
	__u64 length; /* of the bytes that follow */
};

struct pypy_array {
	struct pypy_header header;
	__u64 length; /* of the pointers that follow */
};

#define PYPY_WEAK_TARGET 8 /* the offset of a weak reference's target, which is 0 once freed */
#define PYPY_CODE_SIZE 256 /* how many bytes of a code object are read */
#define PYPY_ID_STEP 4
#define PYPY_MAX_HANDLES (1U << 22)

/* The kinds of entry on the vmprof stack: VMPROF_CODE_TAG and VMPROF_JITTED_TAG. */
#define PYPY_INTERPRETED 1
#define PYPY_JITTED 3

struct pypy_code_layout {
	__u32 type;
	__u32 string_type;
	__u16 id; /* this field and the following are offsets in a PyCode */
	__u16 name;
	__u16 file;
	__u16 first_line;
	__u16 is_hidden; /* hidden_applevel, which is one byte; 0 if it was not found */
};

#define PYPY_CODE_HIDDEN 1 /* in a note's flags: PyPy's own tracebacks leave the code out */

/* The start of pypy_threadlocal_s. All threads' locals form a ring, with a dummy as its head. */
struct pypy_locals {
	__s32 ready;
	__u64 stack_end;
	__u64 previous;
	__u64 next;
};

/* The layout of PyFrame and JitVirtualRef objects. All fields are 0 if it was not found. */
struct pypy_chain_layout {
	__u32 reference_type;
	__u16 top; /* the offset of topframeref in an ExecutionContext */
	__u8 back; /* the offset of f_backref in a PyFrame */
	__u8 code; /* the offset of pycode in a PyFrame */
};

struct pypy_layout {
	__u64 threads; /* the head of the ring of thread locals */
	__u64 handles; /* a pointer to the weak list's array */
	__u64 bss_end; /* the walker searches .bss for the codemap's head */
	__u32 bss_size;
	__u16 locals_id;    /* the offset of pthread_self()'s value in the thread locals */
	__u16 locals_entry; /* the offset of the top of the vmprof stack */
	struct pypy_code_layout code;
	struct pypy_chain_layout chain;
	__u8 guard_padding; /* between a guard's header and its fields */
};

/* If BPF cannot find a code object, the note has this as its CODE_LINES, for user space. */
struct pypy_unfound {
	__u64 handles;
	__u64 id;
	struct pypy_code_layout code;
};
