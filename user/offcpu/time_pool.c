// SPDX-License-Identifier: BSD-2-Clause
#include "offcpu/time_pool.h"

#include "base/clock.h"

/* So much time can pass without a sample by chance. */
#define MAX_PERIODS 10
#define MIN_SLACK (250 * NSEC_PER_MSEC)

void time_pool_deinit(struct time_pool *time_pool)
{
	vec_deinit(&time_pool->samples);
}

void time_pool_add(struct time_pool *time_pool, struct timed_sample sample)
{
	vec_push(&time_pool->samples, sample);
	time_pool->estimate.time += sample.weight;
	time_pool->estimate.count += sample.count;
}

/* The most time that samples with that estimate can stand for. */
static u64 credit(u64 estimate, struct time_pool_terms terms)
{
	return terms.max_factor * estimate + max(MAX_PERIODS * terms.period, MIN_SLACK);
}

/* A share of under a microsecond stays owed, and so does its count. */
static void pay(struct time_pool *time_pool, struct profile *profile, struct timed_sample sample,
		struct amount share)
{
	sample.weight = share.time / NSEC_PER_USEC;
	sample.count = share.count;
	if (!sample.weight)
		return;
	time_pool->owed.time -= sample.weight * NSEC_PER_USEC;
	time_pool->owed.count -= sample.count;
	profile_add_sample(profile, &sample);
}

/* Takes @part out of @whole, and returns as large a part of @total, to the nearest. */
static u64 take_part(u64 total, u64 part, u64 *whole)
{
	u64 share = part ? ((unsigned __int128)total * part + *whole / 2) / *whole : 0;

	*whole -= part;
	return share;
}

/* If the samples cannot stand for all the time, they stand for no more waits than they say. */
static struct amount uncovered(const struct time_pool *time_pool, struct time_pool_terms terms)
{
	struct amount owed = time_pool->owed, estimate = time_pool->estimate;
	u64 time = owed.time - min(owed.time, credit(estimate.time, terms));

	return (struct amount){ time, time ? owed.count - min(owed.count, estimate.count) : 0 };
}

/* What one loses to rounding goes to the next. */
static void share_out(struct time_pool *time_pool, struct profile *profile,
		      struct time_pool_terms terms)
{
	struct amount kept = uncovered(time_pool, terms), *left = &time_pool->estimate;

	vec_for_each(sample, &time_pool->samples) {
		struct amount share = {
			take_part(time_pool->owed.time - kept.time, sample->weight, &left->time),
			take_part(time_pool->owed.count - kept.count, sample->count, &left->count),
		};

		pay(time_pool, profile, *sample, share);
		time_pool->fallback = *sample;
		time_pool->has_fallback = true;
	}
	time_pool->samples.count = 0;
}

void time_pool_settle(struct time_pool *time_pool, struct profile *profile,
		      struct time_pool_terms terms, bool is_last)
{
	bool inherits;

	share_out(time_pool, profile, terms);
	inherits = time_pool->has_fallback && time_pool->owed.time <= MAX_PERIODS * terms.period;
	if (is_last || time_pool->owed.time > credit(0, terms))
		pay(time_pool, profile, inherits ? time_pool->fallback : time_pool->stackless,
		    time_pool->owed);
}
