/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The types that the BPF program and user space share for interpreters. */
#pragma once

#include <linux/types.h>

#include "runtimes/abi.h"
#include "runtimes/list.h"

#define RUNTIME_KIND(name) RUNTIME_##name,
enum runtime_kind {
	RUNTIME_NONE,
	FOR_EACH_RUNTIME(RUNTIME_KIND) NR_RUNTIME_KINDS,
};

/* A layout is shared by every process that maps a file. Its addresses are the file's own. */
#define RUNTIME_LAYOUT(name) struct name##_layout name;
union runtime_layout {
	__u64 none;
	FOR_EACH_RUNTIME(RUNTIME_LAYOUT)
};

/* A runtime with a JIT compiler, which may have generated the process's anonymous code. */
struct jit_runtime {
	__u64 start;   /* of the runtime's own code */
	__u32 size;    /* 0 if the process does not have this runtime */
	__u32 variant; /* the result of the runtime's jit_variant() */
};

#define JIT_RUNTIME(name) struct jit_runtime name;
struct process_jits {
	__u32 count;
	__u32 max_frames; /* of a native walk, which some runtimes make longer */
	FOR_EACH_JIT(JIT_RUNTIME)
};

#define MAX_RUNTIME_LAYOUTS 256
#define MAX_PROCESS_RUNTIMES 8

struct runtime_instance {
	__u32 kind;   /* enum runtime_kind */
	__u32 layout; /* an index into globals.layouts */
	__u64 bias;   /* added to the file's addresses to give the process's */
	__u64 since;  /* when it was mapped */
};

/* The value of the runtimes map. Instances in use come first. */
struct process_runtimes {
	struct runtime_instance instances[MAX_PROCESS_RUNTIMES];
};

/* What a walker knows of the sampled thread. */
struct user_thread {
	__u64 pointer;
	__u64 live_stack; /* the stack below this is unused; 0 on a signal stack */
	/* The futex that the thread sleeps on, or was preempted while waking; or 0. */
	__u64 futex;
	__u64 signal_stack;
	__u64 signal_stack_size; /* 0 if it has none */
	/* The walker sets these if the thread can join its lock's queue while it sleeps. */
	__u64 lock_queue;
	__u64 lock_node;
};

/*
 * A sample has a sequence of items for each runtime of its process. First comes ITEM_RUNTIME. The
 * frames follow, leaf first, with an ITEM_ENTRY after each group. At most one final item says why
 * the frames end early.
 */
enum interp_item_type {
	ITEM_RUNTIME, /* value: its bias; detail: its kind */
	/* value: the ID of a code note; detail: a position that the runtime can decode */
	ITEM_FRAME,
	ITEM_CALLEE,  /* value: the native function that the frame before this one stands for */
	ITEM_GC,      /* a frame that stands for the garbage collector */
	ITEM_MISSING, /* a frame that stands for callers which the walker knows that it lacks */
	/* value: the address of the fiber whose frames these are; detail: a FIBER_ value */
	ITEM_FIBER,
	/*
	 * value: the ID of a code note whose name is the thread's, or 0 if the thread has no name;
	 * detail: a hash of the address of the runtime's object for the thread, which is never 0.
	 */
	ITEM_THREAD_NAME,
	/*
	 * The frames since the previous ITEM_ENTRY belong to one native frame. value: an address in
	 * that native frame, or 0, with the low bit set for struct splice_group's is_local; detail:
	 * the low half of the native frame's return address, or 0.
	 */
	ITEM_ENTRY,
	/* value: the start of a struct bridge. The next ITEM_ENTRY, if any, has its record. */
	ITEM_BRIDGE,
	ITEM_TOO_DEEP, /* there are more than max_depth frames */
	ITEM_FAILED,   /* the frames are inconsistent, and none can be trusted */
};

#define FIBER_UNMARKED 0
#define FIBER_ROOT 1
#define FIBER_MARKED 2 /* a flag; the other bits change each time the fiber is resumed */

struct interp_item {
	__u64 value;
	__u32 detail;
	__u32 type; /* enum interp_item_type */
};

#define MAX_EVAL_LIST 256 /* functions in a RECORD_EVAL_LIST */

enum code_part {
	CODE_NAME,
	CODE_FILE,
	CODE_SCOPE, /* what the function belongs to, if its name does not say */
	CODE_LINES, /* a table from positions to lines, if lines were asked for */
	NR_CODE_PARTS,
};

#define MAX_CODE_PART (32 << 10)
#define MAX_CODE_TEXT 4096 /* bytes of a name or a path */
#define MAX_CODE_TEXTS (CODE_LINES * MAX_CODE_TEXT)
