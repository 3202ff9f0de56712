/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * A time pool holds time that a thread's clock has measured, and the samples to share it out among.
 * Samples tell well where the time went, and clocks tell how much there was. The number of waits is
 * shared out in the same way.
 */
#pragma once

#include "profile/profile.h"

/* A zeroed pool is empty. */
struct time_pool {
	struct amount {
		u64 time; /* in nanoseconds */
		u64 count;
		/* What was measured and is not yet in the profile; what the samples add up to. */
	} owed, estimate;
	VEC(struct timed_sample) samples; /* their values are their parts of @estimate */
	/*
	 * Measured time that no sample covers goes to @fallback if it is short, and otherwise to
	 * @stackless.
	 */
	struct timed_sample fallback;
	struct timed_sample stackless;
	bool has_fallback;
};

/* How much time the samples may stand for, allowing for chance. Any more is not given to them. */
struct time_pool_terms {
	u64 period;	/* between samples on a CPU */
	u64 max_factor; /* the most that the samples' estimates are scaled up */
};

void time_pool_deinit(struct time_pool *pool);

void time_pool_add(struct time_pool *pool, struct timed_sample sample);

/*
 * Adds the samples to @profile, with weights in microseconds and counts that add up to what is
 * owed. If there are no samples, a little may stay owed, unless this @is_last.
 */
void time_pool_settle(struct time_pool *pool, struct profile *profile, struct time_pool_terms terms,
		      bool is_last);
