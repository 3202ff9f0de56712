// SPDX-License-Identifier: BSD-2-Clause
#include "report/call_tree.h"

struct builder {
	struct call_tree *tree;
	const struct profile *profile;
	const struct view *view;
	/* By type, and then by frame or thread: its label plus one, or 0 until that is needed. */
	u32 *known[LABEL_THREAD + 1];
	frame_list frames;
	VEC(u32) path;
	VEC(u32) last_nodes; /* by depth: the node of the last site that went so deep */
};

u32 call_tree_add_label(struct call_tree *tree, enum label_type type, const char *text)
{
	struct label label = { type, intern_string(&tree->texts, text) };

	return intern(&tree->labels, &label, sizeof(label));
}

static char *label_text(const struct builder *builder, enum label_type type, u32 source)
{
	if (type == LABEL_FRAME)
		return view_frame_label(builder->view, builder->profile, source);
	if (type == LABEL_PROCESS)
		return view_process_label(builder->view, builder->profile, source);
	return view_thread_label(builder->profile, source);
}

static void extend_path(struct builder *builder, enum label_type type, u32 source)
{
	struct call_tree *tree = builder->tree;
	u32 *known = builder->known[type];

	if (!known[source]) {
		char *text __free = label_text(builder, type, source);

		known[source] = call_tree_add_label(tree, type, text) + 1;
		if (tree->labels.count > tree->label_sources.count)
			vec_push(&tree->label_sources, source);
	}
	vec_push(&builder->path, known[source] - 1);
}

u32 call_tree_add(struct call_tree *tree, u32 parent, u32 label)
{
	u32 id = intern(&tree->nodes, &(struct call_node){ parent, label },
			sizeof(struct call_node));

	if (id == tree->weights.count)
		vec_push(&tree->weights, (struct node_weights){});
	return id;
}

/* Consecutive sites share most of their callers, and those need no lookup. */
static u32 descend(struct builder *builder, size_t depth, u32 parent, u32 label)
{
	const struct call_node *last;

	if (depth == builder->last_nodes.count)
		vec_push(&builder->last_nodes, ROOT_NODE);
	last = call_tree_node(builder->tree, builder->last_nodes.items[depth]);
	if (last->parent != parent || last->label != label)
		builder->last_nodes.items[depth] = call_tree_add(builder->tree, parent, label);
	return builder->last_nodes.items[depth];
}

/* The nodes that the last site added are the last of its path, in order. */
static void note_frames(struct builder *builder)
{
	struct call_tree *tree = builder->tree;
	const frame_list *frames = &builder->frames;

	for (size_t left = tree->nodes.count - tree->node_frames.count; left; left--)
		vec_push(&tree->node_frames,
			 left > frames->count ? NOT_A_FRAME : frames->items[frames->count - left]);
}

static u32 add_site(struct builder *builder, const struct site *site, unsigned int shape)
{
	u32 node = ROOT_NODE;
	size_t length;

	builder->path.count = 0;
	view_stack(builder->view, builder->profile, site->stack, &builder->frames);
	if (shape & TREE_KNOWN_ONLY &&
	    lacks_process(builder->view, builder->profile, site->thread, &builder->frames))
		shape &= ~TREE_PROCESSES;
	if (shape & TREE_PROCESSES)
		extend_path(builder, LABEL_PROCESS, site->thread);
	if (shape & TREE_PROCESSES && builder->view->threads)
		extend_path(builder, LABEL_THREAD, site->thread);
	vec_for_each(frame, &builder->frames)
		extend_path(builder, LABEL_FRAME, *frame);

	length = builder->path.count;
	for (size_t i = 0; i < length; i++)
		node = descend(builder, i, node,
			       builder->path.items[shape & TREE_INVERTED ? length - 1 - i : i]);
	if (shape & TREE_FRAMES)
		note_frames(builder);
	return node;
}

void call_tree_add_up(const struct call_tree *tree, struct node_weights *weights)
{
	for (u32 node = tree->nodes.count; node--;) {
		weights[node].total += weights[node].self;
		if (node != ROOT_NODE)
			weights[call_tree_node(tree, node)->parent].total += weights[node].total;
	}
}

void call_tree_init(struct call_tree *tree, const struct profile *profile, const struct view *view,
		    unsigned int shape)
{
	u32 *frame_labels __free = xcalloc(profile->frames.count, sizeof(u32));
	u32 *process_labels __free = xcalloc(profile->threads.count, sizeof(u32));
	u32 *thread_labels __free = xcalloc(profile->threads.count, sizeof(u32));
	struct builder builder = { tree, profile, view,
				   .known = { frame_labels, process_labels, thread_labels } };

	*tree = (struct call_tree){ .site_nodes = xcalloc(profile->sites.count, sizeof(u32)) };
	call_tree_add(tree, ~0U, ~0U);
	for (u32 site = 0; site < profile->sites.count; site++) {
		if (shape & TREE_ALL_SITES ? !profile_has_values(profile, site) :
					     !profile_weight(profile, site))
			continue;
		tree->site_nodes[site] = add_site(&builder, profile_site(profile, site), shape);
		tree->weights.items[tree->site_nodes[site]].self += profile_weight(profile, site);
	}
	call_tree_add_up(tree, tree->weights.items);
	vec_deinit(&builder.frames);
	vec_deinit(&builder.path);
	vec_deinit(&builder.last_nodes);
}

void call_tree_deinit(struct call_tree *tree)
{
	string_table_deinit(&tree->texts);
	intern_table_deinit(&tree->labels);
	vec_deinit(&tree->label_sources);
	intern_table_deinit(&tree->nodes);
	vec_deinit(&tree->weights);
	vec_deinit(&tree->node_frames);
	free(tree->site_nodes);
}

static int compare_nodes(const void *a, const void *b, void *context)
{
	const struct call_tree *tree = context;
	u32 x = *(const u32 *)a, y = *(const u32 *)b;
	int by_weight = compare(tree->weights.items[y].total, tree->weights.items[x].total);

	return compare(call_tree_node(tree, x)->parent, call_tree_node(tree, y)->parent) ?:
		       by_weight							 ?:
		       strcmp(call_tree_text(tree, x), call_tree_text(tree, y));
}

struct children call_tree_children(const struct call_tree *tree)
{
	u32 count = tree->nodes.count;
	struct children children = { xcalloc(count + 1, sizeof(u32)), xcalloc(count, sizeof(u32)) };

	for (u32 node = 1; node < count; node++) {
		children.nodes[node - 1] = node;
		children.first[call_tree_node(tree, node)->parent + 1]++;
	}
	for (u32 node = 0; node < count; node++)
		children.first[node + 1] += children.first[node];
	qsort_r(children.nodes, count - 1, sizeof(u32), compare_nodes, (void *)tree);
	return children;
}

void children_deinit(struct children *children)
{
	free(children->first);
	free(children->nodes);
}
