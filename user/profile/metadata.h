/* SPDX-License-Identifier: BSD-2-Clause */
/* What a profile measures, where it comes from, and how its run went. */
#pragma once

#include "base/types.h"

/* A recording holds the numbers of all three enums, so new values go at their ends. */
enum profile_mode {
	MODE_CPU,
	MODE_OFFCPU,
	MODE_WALL,
	NR_MODES,
};

enum weight_unit {
	UNIT_SAMPLES,
	UNIT_EVENTS,
	UNIT_MICROSECONDS,
	NR_UNITS,
};

/* Sums over the run, but for those that say "peak". */
enum figure {
	FIGURE_DURATION, /* microseconds, like the other times */
	FIGURE_TAKEN,
	FIGURE_LOST,
	FIGURE_COMPLETE,
	FIGURE_COLD,
	FIGURE_DEEP_KERNEL,
	FIGURE_WITH_EVAL,
	FIGURE_UNREAD,
	FIGURE_SIDEBAND_OVERFLOWS,
	FIGURE_THROTTLES,

	/* Why the walks of user stacks ended. */
	FIGURE_END_ENTRY,
	FIGURE_END_NO_STACK,
	FIGURE_END_DEPTH,
	FIGURE_END_UNREADABLE,
	FIGURE_END_NO_TABLE,
	FIGURE_END_BAD_RULE,
	FIGURE_END_COMPAT,
	FIGURE_END_NOT_CODE,
	FIGURE_END_REMAPPED,

	/* What the profiler itself cost. */
	FIGURE_CPU_TIME,
	FIGURE_BPF_TIME,
	FIGURE_PEAK_RESIDENT, /* bytes */
	FIGURE_PEAK_MAPS,     /* bytes of BPF maps */

	FIGURE_MISSING, /* stacks with a [missing] frame */
	NR_FIGURES,
};

#define FIRST_END_FIGURE FIGURE_END_ENTRY
#define LAST_END_FIGURE FIGURE_END_REMAPPED

#define ABOUT_TEXT_SIZE 72

/* All is 0 or empty for a profile that was read from folded text. */
struct about {
	enum profile_mode mode;
	enum weight_unit unit;
	u64 period;	  /* nanoseconds between samples, or 0 */
	u64 event_period; /* events between samples, or 0 */
	u64 start;	  /* in microseconds since 1970; 0 if the samples have no times */
	bool has_counts;  /* samples have a count as well as a weight */
	char event[ABOUT_TEXT_SIZE];
	char host[ABOUT_TEXT_SIZE];
	char kernel[ABOUT_TEXT_SIZE];
	char arch[ABOUT_TEXT_SIZE];
	char version[ABOUT_TEXT_SIZE]; /* of bpfprof */
	u64 figures[NR_FIGURES];
};

/* Ends with NULL. */
extern const char *const mode_names[NR_MODES + 1];

/* A name for scripts; and for an ending, what is said of the stacks that had it. */
const char *figure_name(enum figure figure);
const char *figure_reason(enum figure figure);
bool figure_is_peak(enum figure figure);

/* "cpu-clock", "page-faults", "wall"; or "" if it is not known. */
const char *about_kind(const struct about *about);

/* What the weights count, in the plural: "samples", "page-faults", "microseconds". */
const char *about_unit(const struct about *about);

/* The nanoseconds that a weight of 1 stands for, or 0 if it is no time or is not known. */
u64 about_weight_nsec(const struct about *about);

/* Whether their weights are of one thing, as far as can be told. */
bool about_same_kind(const struct about *a, const struct about *b);
