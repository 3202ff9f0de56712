// SPDX-License-Identifier: BSD-2-Clause
#include "offcpu/time_pool.h"

#include "base/clock.h"

/* So much time can pass without a sample by chance. */
#define MAX_PERIODS 10
#define MIN_SLACK (250 * NSEC_PER_MSEC)

void ledger_deinit(struct ledger *ledger)
{
	vec_deinit(&ledger->samples);
}

void ledger_add(struct ledger *ledger, struct timed_sample sample)
{
	vec_push(&ledger->samples, sample);
	ledger->estimate.time += sample.weight;
	ledger->estimate.count += sample.count;
}

/* The most time that samples with that estimate can stand for. */
static u64 credit(u64 estimate, struct ledger_terms terms)
{
	return terms.max_factor * estimate + max(MAX_PERIODS * terms.period, MIN_SLACK);
}

/* A share of under a microsecond stays owed, and so does its count. */
static void pay(struct ledger *ledger, struct profile *profile, struct timed_sample sample,
		struct amount share)
{
	sample.weight = share.time / NSEC_PER_USEC;
	sample.count = share.count;
	if (!sample.weight)
		return;
	ledger->owed.time -= sample.weight * NSEC_PER_USEC;
	ledger->owed.count -= sample.count;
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
static struct amount uncovered(const struct ledger *ledger, struct ledger_terms terms)
{
	struct amount owed = ledger->owed, estimate = ledger->estimate;
	u64 time = owed.time - min(owed.time, credit(estimate.time, terms));

	return (struct amount){ time, time ? owed.count - min(owed.count, estimate.count) : 0 };
}

/* What one loses to rounding goes to the next. */
static void share_out(struct ledger *ledger, struct profile *profile, struct ledger_terms terms)
{
	struct amount kept = uncovered(ledger, terms), *left = &ledger->estimate;

	vec_for_each(sample, &ledger->samples) {
		struct amount share = {
			take_part(ledger->owed.time - kept.time, sample->weight, &left->time),
			take_part(ledger->owed.count - kept.count, sample->count, &left->count),
		};

		pay(ledger, profile, *sample, share);
		ledger->heir = *sample;
		ledger->has_heir = true;
	}
	ledger->samples.count = 0;
}

void ledger_settle(struct ledger *ledger, struct profile *profile, struct ledger_terms terms,
		   bool is_last)
{
	bool inherits;

	share_out(ledger, profile, terms);
	inherits = ledger->has_heir && ledger->owed.time <= MAX_PERIODS * terms.period;
	if (is_last || ledger->owed.time > credit(0, terms))
		pay(ledger, profile, inherits ? ledger->heir : ledger->stackless, ledger->owed);
}
