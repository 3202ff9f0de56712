/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* What the BPF program and user space tell each other of interpreters. */
#pragma once

#include <linux/types.h>

#include "runtimes/abi.h"
#include "runtimes/list.h"

#define RUNTIME_KIND(name) RUNTIME_##name,
enum runtime_kind {
	RUNTIME_NONE,
	FOR_EACH_RUNTIME(RUNTIME_KIND)
};

/* The same for every process that maps a file. Addresses in it are the file's own. */
#define RUNTIME_LAYOUT(name) struct name##_layout name;
union runtime_layout {
	__u64 none;
	FOR_EACH_RUNTIME(RUNTIME_LAYOUT)
};

/* A runtime whose JIT compiler may have made the code of a process that is in no file. */
struct jit_runtime {
	__u64 start;   /* of the runtime's own code */
	__u32 size;    /* 0 if the process does not have this runtime */
	__u32 variant; /* what the runtime's jit_variant() said */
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
	__u64 bias;   /* what turns the file's addresses into the process's */
	__u64 since;  /* when it was mapped */
};

/* The value of the runtimes map. Those in use come first. */
struct process_runtimes {
	struct runtime_instance instances[MAX_PROCESS_RUNTIMES];
};

/* What a walker knows of the sampled thread. */
struct user_thread {
	__u64 pointer;
	__u64 live_stack; /* below this its stack is dead; 0 on a signal stack */
	__u64 futex;	  /* that it sleeps on, or was preempted at for waking another; or 0 */
	__u64 signal_stack;
	__u64 signal_stack_size; /* 0 if it has none */
	/* The walker sets these if the thread can join its lock's queue while it sleeps. */
	__u64 lock_queue;
	__u64 lock_node;
};

/*
 * A sample has a run of items for each runtime of its process: ITEM_RUNTIME, the frames from the
 * leaf on with an ITEM_ENTRY after each group of them, and at most one item that says why they end.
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
	 * The frames since the last of these belong to one native frame. value: an address in that
	 * frame, or 0, with its low bit set for struct splice_group's is_local; detail: the low
	 * half of its return address, or 0.
	 */
	ITEM_ENTRY,
	ITEM_TOO_DEEP, /* there are more than max_depth frames */
	ITEM_FAILED,   /* the frames made no sense, and none of them is to be believed */
};

#define FIBER_UNMARKED 0
#define FIBER_ROOT 1
#define FIBER_MARKED 2 /* a bit; the others change when the fiber is switched out and in again */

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
