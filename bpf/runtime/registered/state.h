/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The loop state of the walker for bpfprof.h. */
#pragma once

#include "bpf/abi/sample.h"

struct registered_text {
	__u64 address;
	__u64 size;
	__u64 hash;
	__u64 unread; /* @address, if it could not be read */
};

struct registered_walk {
	struct registered_process process;
	struct registered_thread thread; /* its depth counts down the calls still to be read */
	struct registered_code code;
	__u64 code_address;
	struct registered_text name;
	struct registered_text file;
	__u64 epoch; /* a hash of the process's identity and the current second */
	__u64 sp;
	__u64 anchor; /* of the current group, or 0 */
	__u32 return_address;
	bool is_sound;
	struct {
		struct process_note note;
		__u64 bias;
		__u64 functions[REGISTERED_MAX_EVAL];
	} list;
};

struct registered_cache {
};
struct registered_cached_code {
};
