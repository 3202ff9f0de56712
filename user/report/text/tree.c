// SPDX-License-Identifier: BSD-2-Clause
/*
 * The call tree as a table. Only a fork indents, so that deep stacks stay readable: a function's
 * only callee is directly under it, and direct recursion is one row.
 */
#include "report/call_tree.h"
#include "report/reports.h"
#include "report/text/table.h"

#define MIN_PERCENT 0.5

/* The most forks that are drawn side by side. Deeper forks start again from the left. */
#define MAX_INDENT 16

/* A row that is yet to be printed. */
struct pending {
	u32 node;
	u32 forks;	/* the number of forks above the row */
	bool is_branch; /* it is the first row after the nearest fork */
	bool is_last;	/* it is that fork's last branch */
	bool is_rest;	/* it stands for the children of @node that are pruned */
};

struct printer {
	FILE *out;
	struct call_tree tree;
	struct children children;
	struct table table;
	bool has_self;
	u32 *depths;	/* by node: the depth of its recursion */
	bool *is_shown; /* by node */
	VEC(struct pending) pending;
	VEC(bool) has_more; /* by fork above the current row: whether more branches follow */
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
		is_shown[node] = !limit && 100 * (double)weights[node].total >=
						   MIN_PERCENT * (double)weights[ROOT_NODE].total;
	}
	if (limit)
		qsort_r(nodes, count, sizeof(*nodes), compare_totals, tree->weights.items);
	for (u32 i = 0; i < count && i <= limit; i++)
		is_shown[nodes[i]] = true;
	return is_shown;
}

static void print_start(struct printer *printer, const struct pending *row,
			struct node_weights weights)
{
	u32 skipped = row->forks ? (row->forks - 1) / MAX_INDENT * MAX_INDENT : 0;

	print_weight(printer->out, &printer->table, weights.total);
	if (printer->has_self)
		print_weight(printer->out, &printer->table, weights.self);
	if (row->is_branch) {
		printer->has_more.count = row->forks - 1;
		vec_push(&printer->has_more, !row->is_last);
	}
	if (skipped)
		fprintf(printer->out, "[+%u] ", skipped);
	for (u32 fork = skipped; fork < row->forks; fork++) {
		if (row->is_branch && fork == row->forks - 1)
			fputs(row->is_last ? "`- " : "|- ", printer->out);
		else
			fputs(printer->has_more.items[fork] ? "|  " : "   ", printer->out);
	}
}

/* The pruned weight counts as this row's self weight, so that the SELF column adds up. */
static void print_rest(struct printer *printer, const struct pending *row)
{
	const struct children *children = &printer->children;
	u64 weight = 0;
	u32 count = 0;

	for (u32 i = children->first[row->node]; i < children->first[row->node + 1]; i++) {
		if (printer->is_shown[children->nodes[i]])
			continue;
		weight += printer->tree.weights.items[children->nodes[i]].total;
		count++;
	}
	print_start(printer, row, (struct node_weights){ weight, weight });
	fprintf(printer->out, "[%u pruned]\n", count);
}

/* Rows are printed in the reverse of the order in which they are added here. */
static void add_children(struct printer *printer, u32 node, u32 forks)
{
	const struct children *children = &printer->children;
	u32 first = children->first[node], end = children->first[node + 1], nr_shown = 0;
	struct pending rest = { .node = node, .is_rest = true };
	bool has_rest, is_fork, is_last;

	for (u32 i = first; i < end; i++)
		nr_shown += printer->is_shown[children->nodes[i]];
	has_rest = nr_shown < end - first;
	is_fork = nr_shown > 1 && node != ROOT_NODE;
	if (node != ROOT_NODE)
		rest = (struct pending){ node, forks + 1, true, nr_shown != 1, true };

	/*
	 * With a single callee, the pruned row is a side branch, and the callee follows it
	 * unindented.
	 */
	if (has_rest && (nr_shown != 1 || node == ROOT_NODE))
		vec_push(&printer->pending, rest);
	is_last = !has_rest;
	for (u32 i = end; i-- > first;) {
		if (!printer->is_shown[children->nodes[i]])
			continue;
		vec_push(&printer->pending, (struct pending){ children->nodes[i], forks + is_fork,
							      is_fork, is_last, false });
		is_last = false;
	}
	if (has_rest && nr_shown == 1 && node != ROOT_NODE)
		vec_push(&printer->pending, rest);
}

static void print_node(struct printer *printer, const struct pending *row)
{
	print_start(printer, row, printer->tree.weights.items[row->node]);
	fputs(call_tree_text(&printer->tree, row->node), printer->out);
	if (printer->depths[row->node] > 1)
		fprintf(printer->out, " [%u deep]", printer->depths[row->node]);
	fputc('\n', printer->out);
	add_children(printer, row->node, row->forks);
}

static void print_rows(struct printer *printer)
{
	add_children(printer, ROOT_NODE, 0);
	for (bool is_first = true; printer->pending.count; is_first = false) {
		struct pending row = printer->pending.items[--printer->pending.count];
		u32 parent =
			row.is_rest ? row.node : call_tree_node(&printer->tree, row.node)->parent;

		if (parent == ROOT_NODE && !is_first)
			fputc('\n', printer->out);
		if (row.is_rest)
			print_rest(printer, &row);
		else
			print_node(printer, &row);
	}
}

void write_tree(FILE *out, const struct profile *profile, const struct view *view)
{
	struct printer printer = { .out = out, .has_self = !view->invert };
	u64 total = profile_total_weight(profile);
	struct view tidy = tidy_view(view);

	call_tree_init(&printer.tree, profile, &tidy,
		       TREE_PROCESSES | TREE_KNOWN_ONLY | (view->invert ? TREE_INVERTED : 0));
	printer.depths = merge_recursion(&printer.tree);
	printer.children = call_tree_children(&printer.tree);
	printer.table = table_for(&profile->metadata, (double)total);
	printer.is_shown = choose_nodes(&printer.tree, view->limit);

	print_heading(out, &profile->metadata, total);
	fprintf(out, "Under each function are its %s; ", view->invert ? "callers" : "callees");
	if (view->limit)
		fprintf(out, "all but the heaviest %llu are pruned\n\n", view->limit);
	else
		fprintf(out, "those below %g%% are pruned\n\n", MIN_PERCENT);
	print_weight_titles(out, &printer.table, "TOTAL");
	if (printer.has_self)
		print_weight_titles(out, &printer.table, "SELF");
	fputs("FUNCTION\n", out);
	print_rows(&printer);

	vec_deinit(&printer.pending);
	vec_deinit(&printer.has_more);
	free(printer.depths);
	free(printer.is_shown);
	children_deinit(&printer.children);
	call_tree_deinit(&printer.tree);
}
