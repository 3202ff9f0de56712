// SPDX-License-Identifier: BSD-2-Clause
#include "profile/metadata.h"

#include <string.h>

#include "base/clock.h"

const char *const mode_names[NR_MODES + 1] = {
	[MODE_CPU] = "cpu",
	[MODE_OFFCPU] = "offcpu",
	[MODE_WALL] = "wall",
};

static const struct {
	const char *name;
	const char *reason;
} figures[NR_FIGURES] = {
	[FIGURE_DURATION] = { .name = "duration_us" },
	[FIGURE_TAKEN] = { .name = "taken" },
	[FIGURE_LOST] = { .name = "lost" },
	[FIGURE_COMPLETE] = { .name = "complete" },
	[FIGURE_COLD] = { .name = "cold" },
	[FIGURE_DEEP_KERNEL] = { .name = "deep_kernel" },
	[FIGURE_WITH_EVAL] = { .name = "with_eval" },
	[FIGURE_UNREAD] = { .name = "unread_eval" },
	[FIGURE_SIDEBAND_OVERFLOWS] = { .name = "sideband_overflows" },
	[FIGURE_THROTTLES] = { .name = "throttles" },
	[FIGURE_END_ENTRY] = { "entry_point", "reached their entry point" },
	[FIGURE_END_NO_STACK] = { "no_user_stack", "had no user part" },
	[FIGURE_END_DEPTH] = { "max_depth", "were deeper than --max-depth" },
	[FIGURE_END_UNREADABLE] = { "unreadable", "ran into memory that could not be read" },
	[FIGURE_END_NO_TABLE] = { "no_table",
				  "ended in code with no unwind table and no frame pointer" },
	[FIGURE_END_BAD_RULE] = { "bad_rule",
				  "ended at an unwind rule that could not be followed" },
	[FIGURE_END_COMPAT] = { "32_bit", "were of 32-bit programs" },
	[FIGURE_END_NOT_CODE] = { "not_code", "led to an address that is not known as code" },
	[FIGURE_END_REMAPPED] = { "remapped",
				  "went through a library that had just been replaced" },
	[FIGURE_CPU_TIME] = { .name = "cpu_time_us" },
	[FIGURE_BPF_TIME] = { .name = "bpf_time_us" },
	[FIGURE_PEAK_RESIDENT] = { .name = "peak_resident_bytes" },
	[FIGURE_PEAK_MAPS] = { .name = "peak_map_bytes" },
	[FIGURE_MISSING] = { .name = "missing_callers" },
};

const char *figure_name(enum figure figure)
{
	return figures[figure].name;
}

const char *figure_reason(enum figure figure)
{
	return figures[figure].reason;
}

bool figure_is_peak(enum figure figure)
{
	return figure == FIGURE_PEAK_RESIDENT || figure == FIGURE_PEAK_MAPS;
}

const char *about_kind(const struct about *about)
{
	return about->mode == MODE_CPU ? about->event : mode_names[about->mode];
}

const char *about_unit(const struct about *about)
{
	if (about->unit == UNIT_EVENTS)
		return about->event;
	return about->unit == UNIT_SAMPLES ? "samples" : "microseconds";
}

u64 about_weight_nsec(const struct about *about)
{
	if (about->unit == UNIT_MICROSECONDS)
		return NSEC_PER_USEC;
	return about->unit == UNIT_SAMPLES ? about->period : 0;
}

bool about_same_kind(const struct about *a, const struct about *b)
{
	return !*about_kind(a) || !*about_kind(b) || !strcmp(about_kind(a), about_kind(b));
}
