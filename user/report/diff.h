/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Two profiles as one call tree, whose nodes have a weight before and a weight after.
 *
 * Offsets move between builds, so a frame with no name is identified by its library alone, as in
 * "[libz.so.1]", and a run of such frames in one library is one frame.
 */
#pragma once

#include "report/traits.h"

enum diff_side {
	BEFORE,
	AFTER,
	NR_SIDES,
};

struct diff {
	/* Its weights are the sums of both sides, scaled and rounded. It has no site_nodes. */
	struct call_tree tree;
	u32 *site_nodes[NR_SIDES];
	VEC(enum diff_side) label_sides; /* the profile that each of tree.label_sources is in */
	VEC(struct traits) traits;	 /* by label */
	struct node_weights *weights[NR_SIDES]; /* by node, in each profile's own unit */
	/*
	 * The factor that converts each side to the common unit. That unit is the finer of the two
	 * rates, or with view->normalize, the larger of the two totals. Neither factor is below 1.
	 */
	double scale[NR_SIDES];
	const struct metadata *metadata; /* of the side that has the common unit */
};

/* The profiles are of one kind, and outlive @diff. @shape has bits of enum tree_shape. */
void diff_init(struct diff *diff, const struct profile *before, const struct profile *after,
	       const struct view *view, unsigned int shape);
void diff_deinit(struct diff *diff);

/* Sets @scale as diff_init() sets its own, and returns the metadata that goes with that. */
const struct metadata *diff_choose_scale(const struct profile *before, const struct profile *after,
					 bool normalize, double scale[NR_SIDES]);

/* These are in the common unit. */
static inline double diff_self(const struct diff *diff, enum diff_side side, u32 node)
{
	return (double)diff->weights[side][node].self * diff->scale[side];
}

static inline double diff_total(const struct diff *diff, enum diff_side side, u32 node)
{
	return (double)diff->weights[side][node].total * diff->scale[side];
}

/* Rounds to the nearest integer, and saturates. */
static inline u64 round_weight(double weight)
{
	return weight < 0x1p64 ? (u64)(weight + 0.5) : ~0ULL;
}
