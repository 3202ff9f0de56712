// SPDX-License-Identifier: BSD-2-Clause
#include "report/html/origin.h"

#include "base/u64map.h"
#include "profile/join_offsets.h"

/*
 * Adds @weight to a frame of @node. Most nodes have one frame, so the heaviest frame is kept in
 * @origins, and only the other frames take room in @others.
 */
static void vote(struct origin *origins, struct u64map *others, u32 node, u32 frame, u64 weight)
{
	struct origin *leader = &origins[node];
	struct u64map_slot *slot;

	if (!leader->weight || leader->frame == frame) {
		*leader = (struct origin){ leader->weight + weight, frame };
		return;
	}
	slot = u64map_insert(others, (u64)node << 32 | frame);
	slot->value += weight;
	weight = slot->value;
	if (weight <= leader->weight)
		return;
	u64map_insert(others, (u64)node << 32 | leader->frame)->value = leader->weight;
	*leader = (struct origin){ weight, frame };
}

struct origin *find_origins(const struct call_tree *tree, const struct profile *profile,
			    const struct view *view, unsigned int shape)
{
	struct origin *origins = xcalloc(tree->nodes.count, sizeof(*origins));
	u32 *joined __free = join_frames(profile); /* so that they vote as one */
	bool is_inverted = shape & TREE_INVERTED;
	struct u64map others = {};
	frame_list frames = {};

	for (u32 site = 0; site < profile->sites.count; site++) {
		u32 node = tree->site_nodes[site];

		if (node == ROOT_NODE)
			continue;
		for (int tasks = is_inverted ? 1 + view->threads : 0; tasks; tasks--)
			node = call_tree_node(tree, node)->parent;
		view_stack(view, profile, profile_site(profile, site)->stack, &frames);
		for (size_t i = 0; i < frames.count; i++) {
			vote(origins, &others, node,
			     joined[frames.items[is_inverted ? i : frames.count - 1 - i]],
			     profile_weight(profile, site));
			node = call_tree_node(tree, node)->parent;
		}
	}
	u64map_deinit(&others);
	vec_deinit(&frames);
	return origins;
}
