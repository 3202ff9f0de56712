/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The resident sizes of processes over time. A reading is valid until the next reading of the same
 * process.
 */
#pragma once

#include "base/vec.h"

#define MAX_RESIDENT (1ULL << 50) /* the readers refuse a larger size */

struct memory_reading {
	u64 time;  /* in microseconds from the profile's start */
	u64 bytes; /* 0 once the process has ended, or is no longer watched */
	u32 pid;
	u32 name; /* of its program, since the process may have no sample */
};

typedef VEC(struct memory_reading) reading_list;

/* The readings of one process, or the sums over all, in time order. Neighbours differ in size. */
struct resident_series {
	u32 pid;
	u32 name; /* the last name that the process had */
	reading_list readings;
	struct memory_reading peak; /* the earliest of the largest readings */
};

struct resident {
	VEC(struct resident_series) processes; /* the largest peak first */
	struct resident_series total;
};

/* @readings may be in any order. */
void resident_init(struct resident *resident, const reading_list *readings);
void resident_deinit(struct resident *resident);

/* Keeps the readings that are valid between @from and @to, and ends each series at @to. */
void readings_cut(reading_list *readings, u64 from, u64 to);
