// SPDX-License-Identifier: BSD-2-Clause
/*
 * A packed sample starts with its site, shifted left by one, and the difference in time from the
 * previous sample. If the low bit is clear, all else is as in that sample. Otherwise there follow:
 * the number of values, shifted left by one with @resumed in the low bit; the span; the values.
 */
#include "profile/timeline.h"

void timeline_add(struct timeline *timeline, const struct timed_sample *sample)
{
	const struct timed_sample *last = &timeline->last;
	bool differs = sample->span != last->span || sample->resumed != last->resumed ||
		       memcmp(sample->values, last->values, sizeof(last->values));

	put_uleb128(&timeline->bytes, (u64)sample->site << 1 | differs);
	put_uleb128(&timeline->bytes, zigzag(sample->time - last->time));
	if (differs) {
		u32 count = MAX_VALUES;

		while (count && !sample->values[count - 1])
			count--;
		put_uleb128(&timeline->bytes, count << 1 | sample->resumed);
		put_uleb128(&timeline->bytes, sample->span);
		for (u32 i = 0; i < count; i++)
			put_uleb128(&timeline->bytes, sample->values[i]);
	}
	timeline->last = *sample;
	timeline->count++;
}

void timeline_deinit(struct timeline *timeline)
{
	vec_deinit(&timeline->bytes);
	*timeline = (struct timeline){};
}

bool timeline_next(const struct timeline *timeline, struct timeline_reader *reader)
{
	struct cursor bytes = { timeline->bytes.items, reader->position, timeline->bytes.count,
				NULL };
	struct timed_sample *sample = &reader->sample;
	u64 first;

	if (!cursor_left(&bytes))
		return false;
	first = cursor_uleb128(&bytes);
	sample->site = first >> 1;
	sample->time += unzigzag(cursor_uleb128(&bytes));
	if (first & 1) {
		u64 header = cursor_uleb128(&bytes);

		sample->resumed = header & 1;
		sample->span = cursor_uleb128(&bytes);
		for (u32 i = 0; i < MAX_VALUES; i++)
			sample->values[i] = i < header >> 1 ? cursor_uleb128(&bytes) : 0;
	}
	reader->position = bytes.position;
	return true;
}
