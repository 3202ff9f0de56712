/* SPDX-License-Identifier: BSD-2-Clause */
/* The functions that changed between two profiles, with the largest change first. */
#pragma once

#include "report/diff.h"
#include "report/tally.h"

/* A function's weights on both sides, in the diff's common unit. */
struct change {
	const char *name;
	double self[NR_SIDES];
	double total[NR_SIDES];
};

struct changes {
	struct diff diff;
	struct tally tallies[NR_SIDES]; /* in each profile's own unit */
	double totals[NR_SIDES];
	VEC(struct change) shown;
	u64 nr_hidden;
	double hidden_change; /* of the self weights of the rows that are not shown */
};

void changes_init(struct changes *changes, const struct profile *before,
		  const struct profile *after, const struct view *view);
void changes_deinit(struct changes *changes);

/* After minus before. It is 0 if the two differ only by an error of scaling. */
double difference(const double *weights);
