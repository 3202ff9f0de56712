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
	u64 estimate;			  /* of them all */
	/* Who gets what no sample stands for, if that is little; and if it is much. */
	struct timed_sample heir;
	struct timed_sample stackless;
	bool has_heir;
	bool was_dense; /* when it was last settled */
};

/* What chance can explain. Time beyond that is not given to samples. */
struct ledger_terms {
	u64 period;	/* between samples on a CPU */
	u64 max_factor; /* on the samples' estimates */
};

void ledger_deinit(struct ledger *ledger);

void ledger_add(struct ledger *ledger, struct timed_sample sample);

/* Whether it has too few samples to go by, and no more time than those of both could stand for. */
bool ledger_may_hand_over(const struct ledger *ledger, const struct ledger *common,
			  struct ledger_terms terms);

/* Moves all that it has. */
void ledger_hand_over(struct ledger *ledger, struct ledger *common);

/*
 * Adds the samples to @profile, with weights in microseconds that add up to what is owed. If there
 * are none, a little may stay owed, unless this @is_last.
 */
void ledger_settle(struct ledger *ledger, struct profile *profile, struct ledger_terms terms,
		   bool is_last);
