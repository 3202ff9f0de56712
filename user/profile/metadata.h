/* SPDX-License-Identifier: BSD-2-Clause */
/* What a profile measures, where it comes from, and how its run went. */
#pragma once

#include <limits.h>

#include "base/types.h"

/* A recording stores these three enums as numbers, so new values go at their ends. */
enum profile_mode {
	MODE_CPU,
	MODE_OFFCPU,
	MODE_WALL,
	NR_MODES,
};

enum value_unit {
	UNIT_SAMPLES, /* periods of the sampling clock */
	UNIT_EVENTS,
	UNIT_MICROSECONDS,
	UNIT_COUNT, /* whole things, such as waits; a time range takes those that start in it */
	NR_UNITS,
};

/* Each is a sum over the run, except for the peaks. */
enum statistic {
	STAT_DURATION, /* microseconds, like the other times */
	STAT_TAKEN,
	STAT_LOST,
	STAT_COMPLETE,
	STAT_COLD,
	STAT_DEEP_KERNEL,
	STAT_WITH_EVAL,
	STAT_UNREAD,
	STAT_SIDEBAND_OVERFLOWS,
	STAT_THROTTLES,

	/* Why the walks of user stacks ended. */
	STAT_END_ENTRY,
	STAT_END_NO_STACK,
	STAT_END_DEPTH,
	STAT_END_UNREADABLE,
	STAT_END_NO_TABLE,
	STAT_END_BAD_RULE,
	STAT_END_COMPAT,
	STAT_END_NOT_CODE,
	STAT_END_REMAPPED,

	/* What the profiler itself cost. */
	STAT_CPU_TIME,
	STAT_BPF_TIME,
	STAT_PEAK_RESIDENT, /* bytes */
	STAT_PEAK_MAPS,	    /* bytes of BPF maps */

	STAT_MISSING, /* stacks with a [missing] frame */
	NR_STATS,
};

#define FIRST_END_STAT STAT_END_ENTRY
#define LAST_END_STAT STAT_END_REMAPPED

#define METADATA_TEXT_SIZE 72

#define MAX_VALUES 6

/* Indexes into the values of a sample. Reports show the first value, which is called the weight. */
#define WEIGHT 0
#define COUNT_VALUE 1 /* in a profile of waits or events, as it was recorded */
#define COUNT_NAME "count"

struct value_type {
	enum value_unit unit;
	char name[METADATA_TEXT_SIZE];
};

/* Everything is 0 or empty in a profile that was read from folded text. */
struct metadata {
	enum profile_mode mode;
	struct value_type values[MAX_VALUES]; /* after the weight, an empty name ends them */
	u64 period;			      /* nanoseconds between samples, or 0 */
	u64 event_period;		      /* events between samples, or 0 */
	u64 start; /* in microseconds since 1970; 0 if the samples have no times */
	char event[METADATA_TEXT_SIZE];
	char host[METADATA_TEXT_SIZE];
	char kernel[METADATA_TEXT_SIZE];
	char arch[METADATA_TEXT_SIZE];
	char version[METADATA_TEXT_SIZE]; /* of bpfprof */
	u64 statistics[NR_STATS];
};

/* Ends with NULL. */
extern const char *const mode_names[NR_MODES + 1];

/* The statistic's key in JSON. A STAT_END_ also has a reason, which completes "Stacks that". */
const char *statistic_name(enum statistic statistic);
const char *statistic_reason(enum statistic statistic);
bool statistic_is_peak(enum statistic statistic);

static inline enum value_unit weight_unit(const struct metadata *metadata)
{
	return metadata->values[WEIGHT].unit;
}

u32 metadata_nr_values(const struct metadata *metadata);

/* The index of the value called @name, or -1. */
int metadata_find_value(const struct metadata *metadata, const char *name);

/* Sets the values of a run: a weight in @unit, and perhaps a count. The event must be set first. */
void metadata_set_values(struct metadata *metadata, enum value_unit unit, bool has_count);

/* "cpu-clock", "page-faults", "wall"; or "" if it is not known. */
const char *metadata_kind(const struct metadata *metadata);

/* What the weights count, in the plural: "samples", "page-faults", "microseconds". */
const char *metadata_unit(const struct metadata *metadata);

/* The nanoseconds that a weight of 1 stands for, or 0 if it is no time or is not known. */
u64 metadata_weight_nsec(const struct metadata *metadata);

/* Converts a weight or a time to a finer unit. The product stops at the largest signed value. */
static inline u64 saturating_multiply(u64 a, u64 b)
{
	s64 product;

	return __builtin_mul_overflow(a, b, &product) ? LLONG_MAX : product;
}
