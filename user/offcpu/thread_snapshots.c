// SPDX-License-Identifier: BSD-2-Clause
#include "offcpu/thread_snapshots.h"

#include "offcpu/accounting.h"

void thread_snapshots_deinit(struct thread_snapshots *snapshots)
{
	vec_deinit(&snapshots->all);
	u64map_deinit(&snapshots->awaited);
}

static struct thread_snapshot *take_awaited(struct thread_snapshots *snapshots, u32 clock)
{
	u64 number = u64map_get(&snapshots->awaited, clock);

	if (!number)
		return NULL;
	u64map_remove(&snapshots->awaited, clock);
	return &snapshots->all.items[number - 1];
}

void thread_snapshots_add_sample(struct thread_snapshots *snapshots, const struct sample *sample,
				 u32 thread, u32 stack)
{
	struct thread_snapshot *entry;

	if (sample->header.type == RECORD_THREAD) {
		if (sample->state != WAIT_NONE) /* the thread started during the run */
			return;
		vec_push(&snapshots->all,
			 (struct thread_snapshot){ .thread = thread,
						   .system_call = NO_SYSTEM_CALL });
		u64map_insert(&snapshots->awaited, sample->clock)->value = snapshots->all.count;
		return;
	}
	entry = take_awaited(snapshots, sample->clock);
	if (entry)
		*entry = (struct thread_snapshot){
			.thread = thread,
			.stack = stack,
			.state = wait_thread_state(sample->state),
			.system_call =
				sample->state == WAIT_NONE ? NO_SYSTEM_CALL : sample->system_call,
			.has_stack = true,
		};
}

void thread_snapshots_add_note(struct thread_snapshots *snapshots, const struct clock_note *note,
			       u64 stop_time)
{
	struct thread_snapshot *entry =
		note->event == CLOCK_STOPPED ? take_awaited(snapshots, note->clock) : NULL;

	if (!entry)
		return;
	entry->state = wait_thread_state(note->state);
	entry->has_ended = note->header.time < stop_time;
}
