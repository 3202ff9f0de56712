/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Time that a clock has measured, and the samples that it is to be shared out among. Samples say
 * well where time went, and clocks how much there was. The same goes for the number of waits.
 */
#pragma once

#include "profile/profile.h"

/* A zeroed one is empty. */
struct ledger {
	struct amount {
		u64 time; /* in nanoseconds */
		u64 count;
	} owed, estimate;		  /* as measured, and as all the samples have it */
	VEC(struct timed_sample) samples; /* their weights and counts are parts of the estimate */
	/* Owed time that no sample covers goes to @heir if it is short, or else to @stackless. */
	struct timed_sample heir;
	struct timed_sample stackless;
	bool has_heir;
};

/* What chance can explain. Time beyond that is not given to samples. */
struct ledger_terms {
	u64 period;	/* between samples on a CPU */
	u64 max_factor; /* on the samples' estimates */
};

void ledger_deinit(struct ledger *ledger);

void ledger_add(struct ledger *ledger, struct timed_sample sample);

/*
 * Adds the samples to @profile, with weights in microseconds and counts that add up to what is
 * owed. If there are no samples, a little may stay owed, unless this @is_last.
 */
void ledger_settle(struct ledger *ledger, struct profile *profile, struct ledger_terms terms,
		   bool is_last);
