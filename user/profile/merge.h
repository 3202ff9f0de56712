/* SPDX-License-Identifier: BSD-2-Clause */
/* Making one profile of several, or of a part of one. Only what the samples refer to is copied. */
#pragma once

#include "profile/profile.h"

/*
 * Adds @from to @into, which may be new, and must otherwise be of the same kind. Samples of
 * different rates are scaled to the highest, and times count from the earliest start. Values after
 * the weight are kept up to the first that the two profiles do not share.
 */
void profile_merge(struct profile *into, const struct profile *from);

/* Whether every value of the merged profile would sum to less than MAX_WEIGHT. */
bool profile_merge_fits(const struct profile *into, const struct profile *from);

struct selection {
	const bool *sites;    /* which to keep; NULL for all */
	u64 from;	      /* microseconds, for a timed profile */
	u64 to;		      /* not included; 0 for no end */
	u32 value;	      /* the index of the value that changes places with the weight */
	const u32 *new_sites; /* by site: the site that its samples move to; NULL if none move */
};

/*
 * Keeps only the selected samples. Times then count from @selection->from. Without a timeline, the
 * number of samples is estimated from the share of the weight that is kept.
 */
void profile_select(struct profile *profile, const struct selection *selection);
