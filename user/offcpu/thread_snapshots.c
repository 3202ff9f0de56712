// SPDX-License-Identifier: BSD-2-Clause
#include "offcpu/thread_snapshots.h"

#include "offcpu/accounting.h"

void thread_snapshots_deinit(struct thread_snapshots *thread_snapshots)
{
	vec_deinit(&thread_snapshots->all);
	u64map_deinit(&thread_snapshots->awaited);
}

static struct thread_snapshot *take_awaited(struct thread_snapshots *thread_snapshots, u32 clock)
{
	u64 number = u64map_get(&thread_snapshots->awaited, clock);

	if (!number)
		return NULL;
	u64map_remove(&thread_snapshots->awaited, clock);
	return &thread_snapshots->all.items[number - 1];
}

void thread_snapshots_add_sample(struct thread_snapshots *thread_snapshots,
				 const struct sample *sample, u32 thread, u32 stack)
{
	struct thread_snapshot *thread_snapshot;

	if (sample->header.type == RECORD_THREAD) {
		if (sample->state != WAIT_NONE) /* it has just been born */
			return;
		vec_push(&thread_snapshots->all,
			 (struct thread_snapshot){ .thread = thread,
						   .system_call = NO_SYSTEM_CALL });
		u64map_insert(&thread_snapshots->awaited, sample->clock)->value =
			thread_snapshots->all.count;
		return;
	}
	thread_snapshot = take_awaited(thread_snapshots, sample->clock);
	if (thread_snapshot)
		*thread_snapshot = (struct thread_snapshot){
			.thread = thread,
			.stack = stack,
			.state = wait_thread_state(sample->state),
			.system_call =
				sample->state == WAIT_NONE ? NO_SYSTEM_CALL : sample->system_call,
			.has_stack = true,
		};
}

void thread_snapshots_add_note(struct thread_snapshots *thread_snapshots,
			       const struct clock_note *note, u64 stop_time)
{
	struct thread_snapshot *thread_snapshot =
		note->event == CLOCK_STOPPED ? take_awaited(thread_snapshots, note->clock) : NULL;

	if (!thread_snapshot)
		return;
	thread_snapshot->state = wait_thread_state(note->state);
	thread_snapshot->has_ended = note->header.time < stop_time;
}
