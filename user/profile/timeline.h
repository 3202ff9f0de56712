/* SPDX-License-Identifier: BSD-2-Clause */
/* Single samples, in the order in which they were added, packed into a few bytes each. */
#pragma once

#include "base/cursor.h"
#include "base/varint.h"
#include "profile/metadata.h"

struct timed_sample {
	u64 time; /* in microseconds from the profile's start */
	u64 span; /* the microseconds that a wait lasted from @time; 0 for any other sample */
	/*
	 * The profile's metadata names them. The count of a wait is the number of waits that the
	 * sample stands for, and is 0 in all but the first piece of a long wait.
	 */
	u64 values[MAX_VALUES];
	u32 site;
	bool resumed; /* the thread was switched away from this work since its previous sample */
};

/* A zeroed timeline is empty. */
struct timeline {
	byte_list bytes;
	struct timed_sample last;
	u64 count;
};

void timeline_add(struct timeline *timeline, const struct timed_sample *sample);
void timeline_deinit(struct timeline *timeline);

/* A zeroed reader stands before the first sample. It stays valid while samples are added. */
struct timeline_reader {
	struct timed_sample sample; /* must come first, for timeline_for_each() */
	size_t position;
};

bool timeline_next(const struct timeline *timeline, struct timeline_reader *reader);

/* Declares @name as a pointer to each sample in turn. */
#define timeline_for_each(name, timeline)                                              \
	for (const struct timed_sample *name = &(&(struct timeline_reader){})->sample; \
	     timeline_next(timeline, (struct timeline_reader *)name);)
