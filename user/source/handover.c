// SPDX-License-Identifier: BSD-2-Clause
#include "source/handover.h"

#include "base/hash.h"

/* Samples stay cold until their process has been replayed, and each brings a copy of its stack. */
#define MAX_BATCH_SIZE (256 * KiB)

/* Any other step may be over generated code, which is read from the process. */
static bool has_only_table_steps(const struct sample *sample)
{
	const struct native_frame *frames = (const void *)(sample->words + sample->nr_kernel);

	for (u32 i = 0; i < sample->nr_native; i++)
		if (frames[i].step != STEP_TABLE)
			return false;
	return true;
}

/* The path of a cgroup can be found only while the cgroup exists. */
static bool is_new_cgroup(struct handover *handover, u64 cgroup)
{
	u64 *slot = &handover->cgroups[hash_u64(cgroup) % ARRAY_SIZE(handover->cgroups)];
	bool is_new = *slot != cgroup;

	*slot = cgroup;
	return is_new;
}

void handover_note(struct handover *handover, const struct record_header *record)
{
	const struct sample *sample = (const void *)record;

	if (record->type == RECORD_SAMPLE && (is_new_cgroup(handover, sample->cgroup) ||
					      sample->nr_items || !has_only_table_steps(sample)))
		handover->due_time = 0;
}

bool handover_is_due(struct handover *handover, const struct batch *batch, u64 now)
{
	size_t size = batch->records.count * sizeof(*batch->records.items) +
		      batch->events.count * sizeof(*batch->events.items);

	if (now < handover->due_time && size < MAX_BATCH_SIZE)
		return false;
	handover->due_time = now + MAX_HANDOVER_DELAY;
	return true;
}
