// SPDX-License-Identifier: BSD-2-Clause
/* Folded stacks, merged and sorted: "process;root;...;leaf WEIGHT", or "... BEFORE AFTER". */
#include "report/diff.h"
#include "report/format.h"

struct line_weights {
	u64 of[NR_SIDES];
};

struct folder {
	struct call_tree *tree;
	VEC(u32) path;
	VEC(char) line;
	struct string_table stacks;
	VEC(struct line_weights) weights; /* by number in @stacks */
};

/* The format has no escapes. This spoils the tree's texts as a table. */
static void folder_init(struct folder *folder, struct call_tree *tree)
{
	*folder = (struct folder){ .tree = tree };
	vec_for_each(label, &tree->texts.strings)
		for (char *c = *label; (c = strchr(c, ';')); c++)
			*c = ':';
}

static void folder_deinit(struct folder *folder)
{
	vec_deinit(&folder->path);
	vec_deinit(&folder->line);
	vec_deinit(&folder->weights);
	string_table_deinit(&folder->stacks);
}

/* To flamegraph.pl, a leaf that ends in a space and a number is the first weight of a diff. */
static void protect_leaf(char *line)
{
	char *space = strrchr(line, ' ');

	if (space && space[1] && !space[1 + strspn(space + 1, "0123456789.")])
		*space = '_';
}

/* Two nodes can be one line, once their labels have been made fit for the format. */
static struct line_weights *line_of(struct folder *folder, u32 node)
{
	u32 id;

	folder->line.count = 0;
	for (; node != ROOT_NODE; node = call_tree_node(folder->tree, node)->parent)
		vec_push(&folder->path, node);
	while (folder->path.count) {
		const char *label =
			call_tree_text(folder->tree, folder->path.items[--folder->path.count]);

		vec_append(&folder->line, label, strlen(label));
		if (folder->path.count)
			vec_push(&folder->line, ';');
	}
	vec_push(&folder->line, '\0');
	protect_leaf(folder->line.items);

	id = intern_string(&folder->stacks, folder->line.items);
	if (id == folder->weights.count)
		vec_push(&folder->weights, (struct line_weights){});
	return &folder->weights.items[id];
}

static int compare_lines(const void *a, const void *b)
{
	return strcmp(*(char *const *)a, *(char *const *)b);
}

/* Whole lines are sorted, weights and all, as sort(1) would. That spoils @stacks as a table. */
static void print_lines(struct folder *folder, FILE *out, bool is_diff)
{
	for (size_t i = 0; i < folder->weights.count; i++) {
		const u64 *weights = folder->weights.items[i].of;
		char **line = &folder->stacks.strings.items[i];
		char *stack __free = *line;

		*line = is_diff ? xasprintf("%s %llu %llu\n", stack, weights[BEFORE],
					    weights[AFTER]) :
				  xasprintf("%s %llu\n", stack, weights[AFTER]);
	}
	vec_sort(&folder->stacks.strings, compare_lines);
	vec_for_each(line, &folder->stacks.strings)
		if (fputs(*line, out) == EOF)
			break;
}

static void write_folded(FILE *out, const struct profile *profile, const struct view *view)
{
	struct call_tree tree;
	struct folder folder;

	call_tree_init(&tree, profile, view, TREE_PROCESSES);
	folder_init(&folder, &tree);
	for (u32 node = 0; node < tree.nodes.count; node++)
		if (tree.weights.items[node].self)
			line_of(&folder, node)->of[AFTER] += tree.weights.items[node].self;
	print_lines(&folder, out, false);
	folder_deinit(&folder);
	call_tree_deinit(&tree);
}

/* What rounding takes from one line is given to the next, so that the total stays right. */
static u64 scaled_self(const struct diff *diff, enum diff_side side, u32 node, double *carry)
{
	u64 weight = diff->weights[side][node].self;
	double exact = diff_self(diff, side, node) + *carry;

	if (!weight || diff->scale[side] == 1)
		return weight;
	weight = round_weight(exact);
	*carry = exact - (double)weight;
	return weight;
}

static void write_folded_diff(FILE *out, const struct profile *before, const struct profile *after,
			      const struct view *view)
{
	double carries[NR_SIDES] = {};
	struct folder folder;
	struct diff diff;

	diff_init(&diff, before, after, view, TREE_PROCESSES);
	folder_init(&folder, &diff.tree);
	for (u32 node = 0; node < diff.tree.nodes.count; node++) {
		struct line_weights *weights;

		if (!diff.tree.weights.items[node].self)
			continue;
		weights = line_of(&folder, node);
		for (enum diff_side side = 0; side < NR_SIDES; side++)
			weights->of[side] += scaled_self(&diff, side, node, &carries[side]);
	}
	print_lines(&folder, out, true);
	folder_deinit(&folder);
	diff_deinit(&diff);
}

const struct format folded_format = {
	.name = "folded",
	.endings = { ".folded", ".txt" },
	.write = write_folded,
	.write_diff = write_folded_diff,
};
