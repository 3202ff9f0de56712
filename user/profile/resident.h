/* SPDX-License-Identifier: BSD-2-Clause */
/* The resident sizes of processes over time. A reading holds until that process's next one. */
#pragma once

#include "base/vec.h"

#define MAX_RESIDENT (1ULL << 50) /* what is read from a file stays under this */

struct memory_reading {
	u64 time;  /* in microseconds from the profile's start */
	u64 bytes; /* 0 once the process has ended, or is no longer watched */
	u32 pid;
	u32 name; /* of its program, for it may have no sample */
};

typedef VEC(struct memory_reading) reading_list;

/* One process's readings, or their sums: in the order of time, and each unlike the one before. */
struct resident_series {
	u32 pid;
	u32 name; /* the last */
	reading_list readings;
	struct memory_reading peak; /* the first of the largest */
};

struct resident {
	VEC(struct resident_series) processes; /* the largest peak first */
	struct resident_series total;
};

/* @readings may be in any order. */
void resident_init(struct resident *resident, const reading_list *readings);
void resident_deinit(struct resident *resident);

/* Keeps what holds from @from up to @to, and ends each series there. */
void readings_cut(reading_list *readings, u64 from, u64 to);
