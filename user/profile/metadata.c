// SPDX-License-Identifier: BSD-2-Clause
#include "profile/metadata.h"

#include <stdio.h>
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
} statistics[NR_STATS] = {
	[STAT_DURATION] = { .name = "duration_us" },
	[STAT_TAKEN] = { .name = "taken" },
	[STAT_LOST] = { .name = "lost" },
	[STAT_COMPLETE] = { .name = "complete" },
	[STAT_COLD] = { .name = "cold" },
	[STAT_DEEP_KERNEL] = { .name = "deep_kernel" },
	[STAT_WITH_EVAL] = { .name = "with_eval" },
	[STAT_UNREAD] = { .name = "unread_eval" },
	[STAT_SIDEBAND_OVERFLOWS] = { .name = "sideband_overflows" },
	[STAT_THROTTLES] = { .name = "throttles" },
	[STAT_END_ENTRY] = { "entry_point", "reached their entry point" },
	[STAT_END_NO_STACK] = { "no_user_stack", "had no user part" },
	[STAT_END_DEPTH] = { "max_depth", "were deeper than --max-depth" },
	[STAT_END_UNREADABLE] = { "unreadable", "ran into memory that could not be read" },
	[STAT_END_NO_TABLE] = { "no_table",
				"ended in code with no unwind table and no frame pointer" },
	[STAT_END_BAD_RULE] = { "bad_rule", "ended at an unwind rule that could not be followed" },
	[STAT_END_COMPAT] = { "32_bit", "were of 32-bit programs" },
	[STAT_END_NOT_CODE] = { "not_code", "led to an address that is not known as code" },
	[STAT_END_REMAPPED] = { "remapped", "went through a library that had just been replaced" },
	[STAT_CPU_TIME] = { .name = "cpu_time_us" },
	[STAT_BPF_TIME] = { .name = "bpf_time_us" },
	[STAT_PEAK_RESIDENT] = { .name = "peak_resident_bytes" },
	[STAT_PEAK_MAPS] = { .name = "peak_map_bytes" },
	[STAT_MISSING] = { .name = "missing_callers" },
};

const char *statistic_name(enum statistic statistic)
{
	return statistics[statistic].name;
}

const char *statistic_reason(enum statistic statistic)
{
	return statistics[statistic].reason;
}

bool statistic_is_peak(enum statistic statistic)
{
	return statistic == STAT_PEAK_RESIDENT || statistic == STAT_PEAK_MAPS;
}

u32 metadata_nr_values(const struct metadata *metadata)
{
	u32 count = 1;

	while (count < MAX_VALUES && *metadata->values[count].name)
		count++;
	return count;
}

int metadata_find_value(const struct metadata *metadata, const char *name)
{
	int index = (int)metadata_nr_values(metadata) - 1;

	while (index >= 0 && strcmp(metadata->values[index].name, name))
		index--;
	return index;
}

void metadata_set_values(struct metadata *metadata, enum value_unit unit, bool has_count)
{
	struct value_type *weight = &metadata->values[WEIGHT];

	snprintf(weight->name, sizeof(weight->name), "%s",
		 unit == UNIT_SAMPLES ? "samples" :
		 unit == UNIT_EVENTS  ? metadata->event :
					"time");
	weight->unit = unit;
	if (has_count)
		metadata->values[COUNT_VALUE] = (struct value_type){ UNIT_COUNT, COUNT_NAME };
}

const char *metadata_kind(const struct metadata *metadata)
{
	return metadata->mode == MODE_CPU ? metadata->event : mode_names[metadata->mode];
}

const char *metadata_unit(const struct metadata *metadata)
{
	const char *const names[NR_UNITS] = { [UNIT_SAMPLES] = "samples",
					      [UNIT_EVENTS] = metadata->event,
					      [UNIT_MICROSECONDS] = "microseconds",
					      [UNIT_COUNT] = metadata->values[WEIGHT].name };

	return names[weight_unit(metadata)];
}

u64 metadata_weight_nsec(const struct metadata *metadata)
{
	if (weight_unit(metadata) == UNIT_MICROSECONDS)
		return NSEC_PER_USEC;
	return weight_unit(metadata) == UNIT_SAMPLES ? metadata->period : 0;
}
