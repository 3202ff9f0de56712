// SPDX-License-Identifier: BSD-2-Clause
#include "offcpu/time_pool.h"

#include "base/clock.h"

/* By chance alone, the longer of these two can pass without a sample. */
#define MAX_PERIODS 10
#define MIN_SLACK (250 * NSEC_PER_MSEC)

void time_pool_deinit(struct time_pool *pool)
{
	vec_deinit(&pool->samples);
}

void time_pool_add(struct time_pool *pool, struct timed_sample sample)
{
	vec_push(&pool->samples, sample);
	pool->estimate.time += sample.values[WEIGHT];
	pool->estimate.count += sample.values[COUNT_VALUE];
}

/* The most time that samples with that estimate can stand for. */
static u64 most_time(u64 estimate, struct time_pool_terms terms)
{
	return terms.max_factor * estimate + max(MAX_PERIODS * terms.period, MIN_SLACK);
}

/*
 * Adds @sample with @share as its values. A share of under a microsecond stays owed, with its
 * count.
 */
static void add_share(struct time_pool *pool, struct profile *profile, struct timed_sample sample,
		      struct amount share)
{
	sample.values[WEIGHT] = share.time / NSEC_PER_USEC;
	sample.values[COUNT_VALUE] = share.count;
	if (!sample.values[WEIGHT])
		return;
	pool->owed.time -= sample.values[WEIGHT] * NSEC_PER_USEC;
	pool->owed.count -= sample.values[COUNT_VALUE];
	profile_add_sample(profile, &sample);
}

/* Returns the share @part / @whole of @total, rounded, and subtracts @part from @whole. */
static u64 take_part(u64 total, u64 part, u64 *whole)
{
	u64 share = part ? ((unsigned __int128)total * part + *whole / 2) / *whole : 0;

	*whole -= part;
	return share;
}

/*
 * The owed time that the samples cannot stand for. If there is any, the waits beyond the samples'
 * own count go with it.
 */
static struct amount uncovered(const struct time_pool *pool, struct time_pool_terms terms)
{
	struct amount owed = pool->owed, estimate = pool->estimate;
	u64 time = owed.time - min(owed.time, most_time(estimate.time, terms));

	return (struct amount){ time, time ? owed.count - min(owed.count, estimate.count) : 0 };
}

/* What one sample loses to rounding goes to the next. */
static void share_out(struct time_pool *pool, struct profile *profile, struct time_pool_terms terms)
{
	struct amount kept = uncovered(pool, terms), *left = &pool->estimate;

	vec_for_each(sample, &pool->samples) {
		struct amount share = {
			take_part(pool->owed.time - kept.time, sample->values[WEIGHT], &left->time),
			take_part(pool->owed.count - kept.count, sample->values[COUNT_VALUE],
				  &left->count),
		};

		add_share(pool, profile, *sample, share);
		pool->fallback = *sample;
		pool->has_fallback = true;
	}
	pool->samples.count = 0;
}

void time_pool_settle(struct time_pool *pool, struct profile *profile, struct time_pool_terms terms,
		      bool is_last)
{
	bool falls_back;

	share_out(pool, profile, terms);
	falls_back = pool->has_fallback && pool->owed.time <= MAX_PERIODS * terms.period;
	if (is_last || pool->owed.time > most_time(0, terms))
		add_share(pool, profile, falls_back ? pool->fallback : pool->stackless, pool->owed);
}
