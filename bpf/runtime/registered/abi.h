/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Version 1 of what bpfprof.h lays out in a process. That header says what the fields mean. */
#pragma once

#include <linux/types.h>

#define REGISTERED_MAX_EVAL 128
#define REGISTERED_MAX_DEPTH (1U << 22)
#define REGISTERED_REACH 65536

struct registered_layout {
	__u64 process; /* the address in the file of a struct registered_process */
};

/* The start of struct bpfprof_process_v1. The array of eval functions follows. */
struct registered_process {
	__u32 generation;
	__u32 has_threads;
	__u64 thread_offset;
};

struct registered_thread {
	__u64 calls;
	__u32 depth;
	__u32 capacity;
};

struct registered_call {
	__u64 frame;
	__u64 code;
	__u64 anchor;
	__u64 return_address;
};

struct registered_code {
	__u64 name;
	__u64 file;
	__u32 first_line;
};

/*
 * BPF cannot read a page that the process has never touched, and constant names often lie in such a
 * page. The code note then carries this struct as its CODE_LINES part. Each field is an address for
 * user space to read, or 0.
 */
struct registered_unread {
	__u64 code;
	__u64 name;
	__u64 file;
};
