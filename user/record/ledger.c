// SPDX-License-Identifier: BSD-2-Clause
#include "record/ledger.h"

#include "base/clock.h"

/*
 * Fewer samples than this are no fair picture of one thread: a thread that lives for a tenth of a
 * period and is sampled stands for nine more that were not.
 */
#define MIN_DENSE_SAMPLES 4

/* Chance does not leave samples with more than so many times their estimates, and so many periods.
 */
#define MAX_FACTOR 4
#define MAX_PERIODS 10
#define MIN_SLACK (250 * NSEC_PER_MSEC)

void ledger_deinit(struct ledger *ledger)
{
	vec_deinit(&ledger->samples);
}

static void hand_over(struct ledger *ledger, struct ledger *common)
{
	if (ledger->owed)
		common->stackless = ledger->stackless;
	common->owed += ledger->owed;
	vec_append(&common->samples, ledger->samples.items, ledger->samples.count);
	ledger->owed = 0;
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
static void share_out(struct ledger *ledger, struct profile *profile, u64 slack)
{
	u64 estimate = 0, kept;

	vec_for_each(sample, &ledger->samples)
		estimate += sample->weight;
	kept = ledger->owed - min(ledger->owed, MAX_FACTOR * estimate + slack);
	vec_for_each(sample, &ledger->samples) {
		if (!sample->weight)
			continue;
		pay(ledger, profile, *sample,
		    (unsigned __int128)(ledger->owed - kept) * sample->weight / estimate);
		estimate -= sample->weight;
		ledger->heir = *sample;
		ledger->has_heir = true;
	}
	ledger->samples.count = 0;
}

void ledger_settle(struct ledger *ledger, struct ledger *common, struct profile *profile,
		   struct ledger_limits limits)
{
	u64 slack = max(MAX_PERIODS * limits.period, MIN_SLACK);
	bool was_dense = ledger->is_dense;

	ledger->is_dense = ledger->samples.count >= MIN_DENSE_SAMPLES;
	if (common && !ledger->is_dense && !was_dense && ledger->owed <= slack) {
		hand_over(ledger, common);
		return;
	}
	share_out(ledger, profile, slack);
	if (limits.is_last || ledger->owed > slack)
		pay(ledger, profile,
		    ledger->has_heir && ledger->owed <= MAX_PERIODS * limits.period ?
			    ledger->heir :
			    ledger->stackless,
		    ledger->owed);
}
