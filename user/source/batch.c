// SPDX-License-Identifier: BSD-2-Clause
#include "source/batch.h"

void batch_deinit(struct batch *batch)
{
	vec_for_each(event, &batch->events)
		process_event_deinit(event);
	vec_deinit(&batch->events);
	vec_deinit(&batch->records);
}

void batch_move(struct batch *to, struct batch *from)
{
	if (to->records.count)
		vec_append(&to->records, from->records.items, from->records.count);
	else
		swap(to->records, from->records);
	vec_append(&to->events, from->events.items, from->events.count);
	to->horizon = max(to->horizon, from->horizon);
	from->records.count = 0;
	from->events.count = 0;
}

void batch_add(struct batch *batch, const void *record, size_t size)
{
	vec_push(&batch->records, size);
	vec_append(&batch->records, record, size / sizeof(u64));
}
