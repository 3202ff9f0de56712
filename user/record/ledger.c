// SPDX-License-Identifier: BSD-2-Clause
#include "record/ledger.h"

#include "base/clock.h"

/*
 * Fewer samples than this are no fair picture of one thread: a thread that lives for a tenth of a
 * period and is sampled stands for nine more that were not.
 */
#define MIN_DENSE_SAMPLES 4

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
	ledger->estimate += sample.weight;
}

/* The most time that samples with that estimate can stand for. */
static u64 credit(u64 estimate, struct ledger_terms terms)
{
	return terms.max_factor * estimate + max(MAX_PERIODS * terms.period, MIN_SLACK);
}

bool ledger_may_hand_over(const struct ledger *ledger, const struct ledger *common,
			  struct ledger_terms terms)
{
	return ledger->samples.count < MIN_DENSE_SAMPLES && !ledger->was_dense &&
	       ledger->owed <= credit(ledger->estimate + common->estimate, terms);
}

void ledger_hand_over(struct ledger *ledger, struct ledger *common)
{
	if (ledger->owed)
		common->stackless = ledger->stackless;
	common->owed += ledger->owed;
	common->estimate += ledger->estimate;
	vec_append(&common->samples, ledger->samples.items, ledger->samples.count);
	ledger->owed = ledger->estimate = 0;
	ledger->samples.count = 0;
}

static void pay(struct ledger *ledger, struct profile *profile, struct timed_sample sample,
		u64 nsec)
{
	sample.weight = nsec / NSEC_PER_USEC;
	ledger->owed -= sample.weight * NSEC_PER_USEC;
	if (sample.weight)
		profile_add_sample(profile, &sample);
}

/* What one loses to rounding goes to the next. */
static void share_out(struct ledger *ledger, struct profile *profile, struct ledger_terms terms)
{
	u64 kept = ledger->owed - min(ledger->owed, credit(ledger->estimate, terms));

	vec_for_each(sample, &ledger->samples) {
		if (!sample->weight)
			continue;
		pay(ledger, profile, *sample,
		    (unsigned __int128)(ledger->owed - kept) * sample->weight / ledger->estimate);
		ledger->estimate -= sample->weight;
		ledger->heir = *sample;
		ledger->has_heir = true;
	}
	ledger->samples.count = 0;
}

void ledger_settle(struct ledger *ledger, struct profile *profile, struct ledger_terms terms,
		   bool is_last)
{
	bool inherits;

	ledger->was_dense = ledger->samples.count >= MIN_DENSE_SAMPLES;
	share_out(ledger, profile, terms);
	inherits = ledger->has_heir && ledger->owed <= MAX_PERIODS * terms.period;
	if (is_last || ledger->owed > credit(0, terms))
		pay(ledger, profile, inherits ? ledger->heir : ledger->stackless, ledger->owed);
}
