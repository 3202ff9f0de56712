/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Time that a clock has measured, and the samples that it is to be shared out among. Samples say
 * well where time went, and clocks how much there was.
 */
#pragma once

#include "profile/profile.h"

/* A zeroed one is empty. */
struct ledger {
	u64 owed;			  /* nanoseconds */
	VEC(struct timed_sample) samples; /* their weights are estimates, in nanoseconds */
	/* Who gets what no sample stands for, if that is little; and if it is much. */
	struct timed_sample heir;
	struct timed_sample stackless;
	bool has_heir;
	bool is_dense; /* when it was last settled */
};

void ledger_deinit(struct ledger *ledger);

/* How much may go to samples, beyond what they stand for, before it is taken for a loss. */
struct ledger_limits {
	u64 period; /* between samples on a CPU */
	bool is_last;
};

/*
 * Adds the samples to @profile, with weights in microseconds that add up to what is owed. A ledger
 * with too few to go by hands all that it has to @common, unless that is NULL.
 */
void ledger_settle(struct ledger *ledger, struct ledger *common, struct profile *profile,
		   struct ledger_limits limits);
