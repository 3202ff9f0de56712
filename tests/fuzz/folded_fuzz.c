// SPDX-License-Identifier: BSD-2-Clause
/* 32 bits of choices, and then folded text in any encoding, gzipped or not. */
#include "format/format.h"
#include "fuzz.h"

/* With the view that `bpfprof report` takes for folded text. */
static char *fold(const struct profile *profile)
{
	struct view view = { .lines = true, .threads = true, .group_by = GROUP_BY_PID };
	size_t size;

	for (u32 site = 0; site < profile->sites.count; site++) {
		const struct thread *thread =
			profile_thread(profile, profile_site(profile, site)->thread);

		view.threads &= !!thread->tid;
		if (!thread->pid)
			view.group_by = GROUP_BY_NAME;
	}
	return write_to_memory(&folded_format, NULL, profile, &view, &size);
}

/* The first writing may fix names. What it wrote then reads back with no change at all. */
static void check_round_trip(const struct profile *profile)
{
	char *first __free = fold(profile), *second __free = NULL;
	struct profile again __cleanup(profile_deinit);

	check(read_profile(&again, first, strlen(first), false));
	check(profile_total_weight(&again) == profile_total_weight(profile));
	second = fold(&again);
	check(!strcmp(first, second));
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	struct cursor input = cursor_over(data, size);
	u32 choices = cursor_u32(&input);
	struct profile profile;

	if (input.error)
		return 0;
	if (read_profile(&profile, data + input.position, cursor_left(&input), choices & 1)) {
		if (profile.nr_samples && !*metadata_kind(&profile.metadata))
			check_round_trip(&profile);
		exercise_profile(&profile, choices >> 1);
	}
	profile_deinit(&profile);
	return 0;
}
