// SPDX-License-Identifier: BSD-2-Clause
#include "report/tables/tree.h"

/* A row that is yet to be added. */
struct pending {
	u32 node;
	u32 forks;
	bool is_branch;
	bool is_last;
	bool is_rest; /* it stands for the children of @node that are pruned */
};

struct walk {
	const struct call_tree *tree;
	struct children children;
	u32 *depths;	/* by node: the depth of its recursion */
	bool *is_shown; /* by node */
	u32 *rows;	/* by node: the index of its row */
	VEC(struct pending) pending;
};

/* Merges direct recursion into one node. Returns the deepest recursion of each new node. */
static u32 *merge_recursion(struct call_tree *tree)
{
	u32 count = tree->nodes.count, *depths = xcalloc(count, sizeof(*depths));
	u32 *merged __free = xcalloc(count, sizeof(*merged));
	u32 *runs __free = xcalloc(count, sizeof(*runs));
	struct call_tree old = { .nodes = tree->nodes, .weights = tree->weights };

	tree->nodes = (struct intern_table){};
	memset(&tree->weights, 0, sizeof(tree->weights));
	call_tree_add(tree, ~0U, ~0U);
	for (u32 node = ROOT_NODE + 1; node < count; node++) {
		const struct call_node *call = call_tree_node(&old, node);
		bool repeats = call->label == call_tree_node(&old, call->parent)->label &&
			       call_tree_label(tree, call->label)->type == LABEL_FRAME;
		u32 id = repeats ? merged[call->parent] :
				   call_tree_add(tree, merged[call->parent], call->label);

		merged[node] = id;
		runs[node] = repeats ? runs[call->parent] + 1 : 1;
		depths[id] = max(depths[id], runs[node]);
		tree->weights.items[id].self += old.weights.items[node].self;
	}
	call_tree_add_up(tree, tree->weights.items);
	call_tree_deinit(&old);
	return depths;
}

/* A parent comes before its children. */
static int compare_totals(const void *a, const void *b, void *context)
{
	const struct node_weights *weights = context;
	u32 x = *(const u32 *)a, y = *(const u32 *)b;

	return compare(weights[y].total, weights[x].total) ?: compare(x, y);
}

static bool *choose_nodes(const struct call_tree *tree, u64 limit)
{
	const struct node_weights *weights = tree->weights.items;
	u32 count = tree->nodes.count, *nodes __free = xcalloc(count, sizeof(*nodes));
	bool *is_shown = xcalloc(count, sizeof(*is_shown));

	for (u32 node = 0; node < count; node++) {
		nodes[node] = node;
		is_shown[node] =
			!limit && 100 * (double)weights[node].total >=
					  TREE_MIN_PERCENT * (double)weights[ROOT_NODE].total;
	}
	if (limit)
		qsort_r(nodes, count, sizeof(*nodes), compare_totals, tree->weights.items);
	for (u32 i = 0; i < count && i <= limit; i++)
		is_shown[nodes[i]] = true;
	return is_shown;
}

static void sum_pruned(const struct walk *walk, u32 node, struct tree_row *row)
{
	const struct children *children = &walk->children;

	for (u32 i = children->first[node]; i < children->first[node + 1]; i++) {
		if (walk->is_shown[children->nodes[i]])
			continue;
		row->weights.total += walk->tree->weights.items[children->nodes[i]].total;
		row->nr_pruned++;
	}
	row->weights.self = row->weights.total;
}

/* The table gets these rows in the reverse of the order in which they are pushed. */
static void add_children(struct walk *walk, u32 node, u32 forks)
{
	const struct children *children = &walk->children;
	u32 first = children->first[node], end = children->first[node + 1], nr_shown = 0;
	struct pending rest = { .node = node, .is_rest = true };
	bool has_rest, is_fork, is_last;

	for (u32 i = first; i < end; i++)
		nr_shown += walk->is_shown[children->nodes[i]];
	has_rest = nr_shown < end - first;
	is_fork = nr_shown > 1 && node != ROOT_NODE;
	if (node != ROOT_NODE)
		rest = (struct pending){ node, forks + 1, true, nr_shown != 1, true };

	/*
	 * With a single callee, the pruned row is a side branch, and the callee follows it
	 * unindented.
	 */
	if (has_rest && (nr_shown != 1 || node == ROOT_NODE))
		vec_push(&walk->pending, rest);
	is_last = !has_rest;
	for (u32 i = end; i-- > first;) {
		if (!walk->is_shown[children->nodes[i]])
			continue;
		vec_push(&walk->pending, (struct pending){ children->nodes[i], forks + is_fork,
							   is_fork, is_last, false });
		is_last = false;
	}
	if (has_rest && nr_shown == 1 && node != ROOT_NODE)
		vec_push(&walk->pending, rest);
}

static void add_row(struct tree_table *table, struct walk *walk, struct pending next)
{
	u32 parent = next.is_rest ? next.node : call_tree_node(walk->tree, next.node)->parent;
	struct tree_row row = { .parent = walk->rows[parent],
				.recursion = 1,
				.forks = next.forks,
				.is_branch = next.is_branch,
				.is_last = next.is_last };

	if (next.is_rest) {
		sum_pruned(walk, next.node, &row);
	} else {
		row.name = call_tree_text(walk->tree, next.node);
		row.weights = walk->tree->weights.items[next.node];
		row.recursion = walk->depths[next.node];
		walk->rows[next.node] = table->rows.count;
		add_children(walk, next.node, next.forks);
	}
	vec_push(&table->rows, row);
}

void tree_table_init(struct tree_table *table, const struct profile *profile,
		     const struct view *view)
{
	struct walk walk = { .tree = &table->tree };
	struct view tidy = tidy_view(view);

	*table = (struct tree_table){ .total = profile_total_weight(profile) };
	call_tree_init(&table->tree, profile, &tidy,
		       TREE_PROCESSES | TREE_KNOWN_ONLY | (view->invert ? TREE_INVERTED : 0));
	walk.depths = merge_recursion(&table->tree);
	walk.children = call_tree_children(&table->tree);
	walk.is_shown = choose_nodes(&table->tree, view->limit);
	walk.rows = xcalloc(table->tree.nodes.count, sizeof(*walk.rows));
	walk.rows[ROOT_NODE] = NO_PARENT;

	add_children(&walk, ROOT_NODE, 0);
	while (walk.pending.count)
		add_row(table, &walk, walk.pending.items[--walk.pending.count]);

	vec_deinit(&walk.pending);
	free(walk.rows);
	free(walk.depths);
	free(walk.is_shown);
	children_deinit(&walk.children);
}

void tree_table_deinit(struct tree_table *table)
{
	vec_deinit(&table->rows);
	call_tree_deinit(&table->tree);
}
