/* SPDX-License-Identifier: BSD-2-Clause */
/* Maps the nodes of a call tree back to frames of the profile, for their colour in the SVG. */
#pragma once

#include "report/call_tree.h"
#include "report/html/palette.h"

/* A node stands for all frames with the same text, such as the several lines of a function. */
struct origin {
	u64 weight; /* of @frame in this node; 0 for the root, a process or a thread */
	u32 frame;  /* the heaviest of them */
};

/*
 * Returns an array by node, for the caller to free. @tree must have been built from the other
 * arguments, and @shape must have TREE_PROCESSES.
 */
struct origin *find_origins(const struct call_tree *tree, const struct profile *profile,
			    const struct view *view, unsigned int shape);

static inline u32 origin_shade(const struct profile *profile, const struct origin *origin)
{
	return origin->weight ? profile_frame(profile, origin->frame)->kind : SHADE_TASK;
}
