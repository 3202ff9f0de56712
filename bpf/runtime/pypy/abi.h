/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Where one build of PyPy keeps what its walker reads.
 *
 * For its own profiler, vmprof, PyPy gives each code object an ID and keeps three things, whether
 * or not that profiler runs: each thread's list of the IDs that it is executing; a map from the
 * JIT's machine code to IDs; and a weak list of all code objects, the only way from an ID to a
 * name. The first two leave out calls that generated code makes. Those come from the JIT's guards
 * and from the chain of frame objects.
 */
#pragma once

#include <linux/types.h>

/* What every object of the collector starts with, and so the start of a string or an array. */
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

#define PYPY_WEAK_TARGET 8 /* where a weak reference has its object, or 0 */
#define PYPY_CODE_SIZE 256 /* as much of a code object as is looked at */
#define PYPY_ID_STEP 4
#define PYPY_MAX_HANDLES (1U << 22)

struct pypy_code_layout {
	__u32 type;
	__u32 string_type;
	__u16 id; /* this and the rest are offsets */
	__u16 name;
	__u16 file;
	__u16 first_line;
	__u16 is_hidden; /* a byte; 0 if it was not found */
};

#define PYPY_CODE_HIDDEN 1 /* in a note's flags: PyPy's own tracebacks leave the code out */

/* The start of a thread's locals. They are in a ring, whose head is not a thread's. */
struct pypy_locals {
	__s32 ready;
	__u64 stack_end;
	__u64 previous;
	__u64 next;
};

/* Of frame objects and of the virtual references to them. All 0 if they were not found. */
struct pypy_chain_layout {
	__u32 reference_type;
	__u16 top; /* in the thread's execution context */
	__u8 back; /* this and the next are offsets in a frame */
	__u8 code;
};

struct pypy_layout {
	__u64 threads; /* the head of that ring */
	__u64 handles; /* a pointer to the weak list's array */
	__u64 bss_end; /* the head of the JIT's map is in .bss, where only use makes it stand out */
	__u32 bss_size;
	__u16 locals_id; /* pthread_self() */
	__u16 locals_entry;
	struct pypy_code_layout code;
	struct pypy_chain_layout chain;
	__u8 guard_padding; /* between a guard's header and its fields */
};

/* The CODE_LINES of a note whose code object BPF has not found, for user space to look further. */
struct pypy_unfound {
	__u64 handles;
	__u64 id;
	struct pypy_code_layout code;
};
