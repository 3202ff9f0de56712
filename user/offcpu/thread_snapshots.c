// SPDX-License-Identifier: BSD-2-Clause
#include "offcpu/thread_snapshots.h"

#include "offcpu/accounting.h"

void sightings_deinit(struct sightings *sightings)
{
	vec_deinit(&sightings->all);
	u64map_deinit(&sightings->awaited);
}

static struct sighting *take_awaited(struct sightings *sightings, u32 clock)
{
	u64 number = u64map_get(&sightings->awaited, clock);

	if (!number)
		return NULL;
	u64map_remove(&sightings->awaited, clock);
	return &sightings->all.items[number - 1];
}

void sightings_add_sample(struct sightings *sightings, const struct sample *sample, u32 thread,
			  u32 stack)
{
	struct sighting *sighting;

	if (sample->header.type == RECORD_THREAD) {
		if (sample->state != WAIT_NONE) /* it has just been born */
			return;
		vec_push(&sightings->all,
			 (struct sighting){ .thread = thread, .system_call = NO_SYSTEM_CALL });
		u64map_insert(&sightings->awaited, sample->clock)->value = sightings->all.count;
		return;
	}
	sighting = take_awaited(sightings, sample->clock);
	if (sighting)
		*sighting = (struct sighting){
			.thread = thread,
			.stack = stack,
			.state = wait_thread_state(sample->state),
			.system_call =
				sample->state == WAIT_NONE ? NO_SYSTEM_CALL : sample->system_call,
			.has_stack = true,
		};
}

void sightings_add_note(struct sightings *sightings, const struct clock_note *note, u64 stop_time)
{
	struct sighting *sighting =
		note->event == CLOCK_STOPPED ? take_awaited(sightings, note->clock) : NULL;

	if (!sighting)
		return;
	sighting->state = wait_thread_state(note->state);
	sighting->has_ended = note->header.time < stop_time;
}
