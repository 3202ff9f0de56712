/* SPDX-License-Identifier: BSD-2-Clause */
/* Single samples, in the order in which they were added, packed into a few bytes each. */
#pragma once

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

#define BATCH_SIZE 256

/*
 * Consecutive samples that differ only in site and time, as nearly all do in a profile of CPU time.
 * Code that must be fast handles them in a short loop for each step. The sites of a large profile
 * do not fit in the cache, and such a loop has many of their loads under way at once.
 */
struct sample_batch {
	struct timed_sample shared; /* its site and time mean nothing */
	u32 count;
	u32 sites[BATCH_SIZE];
	u64 times[BATCH_SIZE];
};

/* A zeroed timeline is empty. */
struct timeline {
	byte_list bytes;
	struct timed_sample last;
	u64 count;
	bool has_resumed; /* in any sample */
};

void timeline_add(struct timeline *timeline, const struct timed_sample *sample);
/* Adds a sample that differs from the last only in site and time. */
void timeline_add_alike(struct timeline *timeline, u32 site, u64 time);
void timeline_add_batch(struct timeline *timeline, const struct sample_batch *batch);
/* Sorts by time and then by site. Readers do not stay valid. */
void timeline_sort(struct timeline *timeline);
void timeline_deinit(struct timeline *timeline);

/* A zeroed reader stands before the first sample. It stays valid while samples are added. */
struct timeline_reader {
	struct timed_sample sample; /* must come first, for timeline_for_each() */
	size_t position;
};

bool timeline_next(const struct timeline *timeline, struct timeline_reader *reader);

/* Reads as many samples as can share a batch, up to @limit. Returns false if none is left. */
bool timeline_next_batch(const struct timeline *timeline, struct timeline_reader *reader,
			 struct sample_batch *batch, u32 limit);

/* Declares @name as a pointer to each sample in turn. */
#define timeline_for_each(name, timeline)                                              \
	for (const struct timed_sample *name = &(&(struct timeline_reader){})->sample; \
	     timeline_next(timeline, (struct timeline_reader *)name);)

/* Fills the struct at @batch with each batch in turn. */
#define timeline_for_each_batch(batch, timeline)  \
	for (struct timeline_reader reader_ = {}; \
	     timeline_next_batch(timeline, &reader_, batch, BATCH_SIZE);)

static inline struct timed_sample batch_sample(const struct sample_batch *batch, u32 index)
{
	struct timed_sample sample = batch->shared;

	sample.site = batch->sites[index];
	sample.time = batch->times[index];
	return sample;
}

static inline void batch_of_one(struct sample_batch *batch, struct timed_sample sample)
{
	batch->shared = sample;
	batch->count = 1;
	batch->sites[0] = sample.site;
	batch->times[0] = sample.time;
}
