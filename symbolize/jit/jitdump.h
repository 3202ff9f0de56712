/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Reads a jitdump file, in which a JIT compiler logs each function that it loads, while the file
 * grows. tools/perf/Documentation/jitdump-specification.txt in Linux has the format.
 */
#pragma once

#include "symbolize/jit/object.h"

/* Starts zeroed. */
struct jitdump {
	u64 offset;	    /* of the next record, or 0 before the header has been read */
	bool has_own_clock; /* its times are those of the processor's counter */
	bool is_corrupt;    /* or it has too many records */
	u32 nr_records;
	struct range eh_frame; /* in the file, for the next function that is loaded */
};

struct jitdump_load {
	struct jit_object object; /* for the caller to deinit; it has no name if it was moved */
	u64 time;		  /* in CLOCK_MONOTONIC, as far as the file says; or 0 */
	u64 code_offset;	  /* where the file has a copy of the code, or 0 */
};

enum jitdump_result {
	JITDUMP_END, /* for now */
	JITDUMP_SKIPPED,
	JITDUMP_LOADED,
};

/* Reads one record of @fd, which has @file_size bytes. Fills in @load for JITDUMP_LOADED. */
enum jitdump_result jitdump_next(struct jitdump *dump, int fd, u64 file_size,
				 struct jitdump_load *load);
