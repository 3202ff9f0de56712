// SPDX-License-Identifier: BSD-2-Clause
#include "report/diff.h"

#include "report/unnamed.h"

/* What one side's label is in the joint tree. */
struct joint_label {
	u32 id;
	bool is_library;
};

static struct joint_label join_label(struct diff *diff, const struct profile *profile,
				     const struct call_tree *side, u32 id, struct traits traits,
				     bool by_name)
{
	enum label_type type = call_tree_label(side, id)->type;
	const struct frame *frame =
		type == LABEL_FRAME ? profile_frame(profile, side->label_sources.items[id]) : NULL;
	char *library __free = frame ? library_label(profile, frame) : NULL;
	char *text __free = xstrdup(library ?: call_tree_label_text(side, id));
	char *owner_id = type == LABEL_THREAD && by_name ? strrchr(text, '/') : NULL;
	u32 joint;

	if (owner_id)
		*owner_id = '\0';
	joint = call_tree_add_label(&diff->tree, type, text);
	if (joint == diff->traits.count) {
		vec_push(&diff->traits, traits);
		vec_push(&diff->tree.label_sources, side->label_sources.items[id]);
	}
	return (struct joint_label){ joint, library && frame->kind == FRAME_NATIVE };
}

/* Returns the joint tree's node for each of @side's. */
static u32 *join_tree(struct diff *diff, const struct profile *profile, const struct view *view,
		      const struct call_tree *side, bool by_name)
{
	struct traits *traits __free = find_traits(side, profile, view);
	struct joint_label *labels __free = xcalloc(side->labels.count, sizeof(*labels));
	u32 *nodes = xcalloc(side->nodes.count, sizeof(*nodes));

	for (u32 id = 0; id < side->labels.count; id++)
		labels[id] = join_label(diff, profile, side, id, traits[id], by_name);
	for (u32 id = ROOT_NODE + 1; id < side->nodes.count; id++) {
		struct joint_label label = labels[call_tree_node(side, id)->label];
		u32 parent = nodes[call_tree_node(side, id)->parent];

		if (label.is_library && call_tree_node(&diff->tree, parent)->label == label.id)
			nodes[id] = parent;
		else
			nodes[id] = call_tree_add(&diff->tree, parent, label.id);
	}
	return nodes;
}

/* A weight of events counts events, however many lay between two samples, and needs no scaling. */
const struct metadata *diff_choose_scale(const struct profile *before, const struct profile *after,
					 bool normalize, double scale[NR_SIDES])
{
	const struct profile *const profiles[NR_SIDES] = { before, after };
	u64 totals[NR_SIDES], nsec[NR_SIDES];
	enum diff_side common;

	for (enum diff_side side = 0; side < NR_SIDES; side++) {
		totals[side] = profile_total_weight(profiles[side]);
		nsec[side] = metadata_weight_nsec(&profiles[side]->metadata);
		scale[side] = 1;
	}
	if (normalize) {
		common = totals[BEFORE] > totals[AFTER] ? BEFORE : AFTER;
		if (totals[!common])
			scale[!common] = (double)totals[common] / (double)totals[!common];
	} else if (nsec[BEFORE] && nsec[AFTER]) {
		common = nsec[BEFORE] < nsec[AFTER] ? BEFORE : AFTER;
		scale[!common] = (double)nsec[!common] / (double)nsec[common];
	} else {
		/*
		 * Folded text does not state its rate, and is assumed to have that of the other
		 * side.
		 */
		common = *metadata_kind(&profiles[BEFORE]->metadata) ? BEFORE : AFTER;
	}
	return &profiles[common]->metadata;
}

/* Two runs of a program have different thread IDs, and only the names can then be compared. */
static bool share_a_thread(const struct profile *before, const struct profile *after)
{
	struct u64map tids __cleanup(u64map_deinit) = {};

	for (u32 id = 0; id < before->threads.count; id++)
		u64map_insert(&tids, profile_thread(before, id)->tid)->value = true;
	for (u32 id = 0; id < after->threads.count; id++)
		if (profile_thread(after, id)->tid &&
		    u64map_get(&tids, profile_thread(after, id)->tid))
			return true;
	return false;
}

void diff_init(struct diff *diff, const struct profile *before, const struct profile *after,
	       const struct view *view, unsigned int shape)
{
	const struct profile *const profiles[NR_SIDES] = { before, after };
	struct call_tree trees[NR_SIDES], *tree = &diff->tree;
	bool by_name = !share_a_thread(before, after);
	u32 *nodes[NR_SIDES];

	*diff = (struct diff){};
	call_tree_add(tree, ~0U, ~0U);
	for (enum diff_side side = 0; side < NR_SIDES; side++) {
		call_tree_init(&trees[side], profiles[side], view, shape);
		nodes[side] = join_tree(diff, profiles[side], view, &trees[side], by_name);
		while (diff->label_sides.count < tree->labels.count)
			vec_push(&diff->label_sides, side);
	}
	for (enum diff_side side = 0; side < NR_SIDES; side++) {
		diff->weights[side] = xcalloc(tree->nodes.count, sizeof(struct node_weights));
		for (u32 id = 0; id < trees[side].nodes.count; id++)
			diff->weights[side][nodes[side][id]].self +=
				trees[side].weights.items[id].self;
		call_tree_add_up(tree, diff->weights[side]);
		swap(diff->site_nodes[side], trees[side].site_nodes);
		for (u32 site = 0; site < profiles[side]->sites.count; site++)
			diff->site_nodes[side][site] = nodes[side][diff->site_nodes[side][site]];
		call_tree_deinit(&trees[side]);
		free(nodes[side]);
	}
	diff->metadata = diff_choose_scale(before, after, view->normalize, diff->scale);
	for (u32 id = 0; id < tree->nodes.count; id++)
		tree->weights.items[id].self =
			round_weight(diff_self(diff, BEFORE, id) + diff_self(diff, AFTER, id));
	call_tree_add_up(tree, tree->weights.items);
}

void diff_deinit(struct diff *diff)
{
	call_tree_deinit(&diff->tree);
	vec_deinit(&diff->traits);
	vec_deinit(&diff->label_sides);
	for (enum diff_side side = 0; side < NR_SIDES; side++) {
		free(diff->site_nodes[side]);
		free(diff->weights[side]);
	}
}
