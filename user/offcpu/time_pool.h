/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Time that a clock has measured, and the samples that it is to be shared out among. Samples say
 * well where time went, and clocks how much there was. The same goes for the number of waits.
 */
#pragma once

#include "profile/profile.h"

/* A zeroed one is empty. */
struct time_pool {
	struct amount {
		u64 time; /* in nanoseconds */
		u64 count;
	} owed, estimate;		  /* as measured, and as all the samples have it */
	VEC(struct timed_sample) samples; /* their weights and counts are parts of the estimate */
	/* Owed time that no sample covers goes to @fallback if it is short, or else to @stackless.
	 */
	struct timed_sample fallback;
	struct timed_sample stackless;
	bool has_fallback;
};

/* What chance can explain. Time beyond that is not given to samples. */
struct time_pool_terms {
	u64 period;	/* between samples on a CPU */
	u64 max_factor; /* on the samples' estimates */
};

void time_pool_deinit(struct time_pool *time_pool);

void time_pool_add(struct time_pool *time_pool, struct timed_sample sample);

/*
 * Adds the samples to @profile, with weights in microseconds and counts that add up to what is
 * owed. If there are no samples, a little may stay owed, unless this @is_last.
 */
void time_pool_settle(struct time_pool *time_pool, struct profile *profile,
		      struct time_pool_terms terms, bool is_last);
