/* SPDX-License-Identifier: BSD-2-Clause */
/* The way back from a call tree's nodes to the profile's frames, for their colour and source. */
#pragma once

#include "report/call_tree.h"
#include "report/html/palette.h"

/* A node stands for all frames that read the same, such as a function's several lines. */
struct origin {
	u64 weight; /* of @frame in this node; 0 for the root, a process or a thread */
	u32 frame;  /* the heaviest */
};

/* By node, to be freed. @tree was made from the other arguments, and @shape has TREE_PROCESSES. */
struct origin *find_origins(const struct call_tree *tree, const struct profile *profile,
			    const struct view *view, unsigned int shape);

static inline u32 origin_shade(const struct profile *profile, const struct origin *origin)
{
	return origin->weight ? profile_frame(profile, origin->frame)->kind : SHADE_TASK;
}
