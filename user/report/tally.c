// SPDX-License-Identifier: BSD-2-Clause
#include "report/tally.h"

#include "profile/state.h"

/* For samples of which the view shows nothing, such as those in user code under -K. */
#define NO_FRAMES_NAME "[no frames]"
#define OTHER_NAME "[other]"

#define NO_LABEL (~0U)

/* What a row stands for. */
struct key {
	u32 owner; /* the node of its process or thread, or the root */
	u32 label;
};

struct counter {
	struct tally *tally;
	const struct call_tree *tree;
	struct intern_table keys;
	VEC(u32) rows;	      /* by key; keys with the same text share a row */
	VEC(u32) counted_for; /* by row: the last leaf that was added to its total */
};

void tally_deinit(struct tally *tally)
{
	string_table_deinit(&tally->names);
	vec_deinit(&tally->weights);
	tally->total = 0;
}

u32 tally_row(struct tally *tally, const char *name)
{
	u32 row = intern_string(&tally->names, name);

	if (row == tally->weights.count)
		vec_push(&tally->weights, (struct node_weights){});
	return row;
}

static void add_to_row(struct tally *tally, const char *name, struct node_weights weights)
{
	u32 row = tally_row(tally, name);

	tally->weights.items[row].self += weights.self;
	tally->weights.items[row].total += weights.total;
	tally->total += weights.self;
}

static bool has_owners(const struct view *view)
{
	return view->threads || view->group_by != GROUP_BY_NAME;
}

/* The first frame of folded text may well be a function, so it gets a row like any other. */
unsigned int tally_shape(const struct profile *profile, const struct view *view)
{
	if (has_owners(view))
		return TREE_PROCESSES;
	return *metadata_kind(&profile->metadata) ? 0 : TREE_PROCESSES | TREE_KNOWN_ONLY;
}

static char *key_name(const struct call_tree *tree, struct key key)
{
	const char *name =
		key.label == NO_LABEL ? NO_FRAMES_NAME : call_tree_label_text(tree, key.label);
	u32 process = call_tree_node(tree, key.owner)->parent;

	if (key.owner == ROOT_NODE)
		return xstrdup(name);
	if (process == ROOT_NODE)
		return xasprintf("%s: %s", call_tree_text(tree, key.owner), name);
	return xasprintf("%s %s: %s", call_tree_text(tree, process),
			 call_tree_text(tree, key.owner), name);
}

static u32 row_of(struct counter *counter, struct key key)
{
	u32 id = intern(&counter->keys, &key, sizeof(key));

	if (id == counter->rows.count) {
		char *name __free = key_name(counter->tree, key);

		vec_push(&counter->rows, tally_row(counter->tally, name));
		while (counter->counted_for.count < counter->tally->weights.count)
			vec_push(&counter->counted_for, ~0U);
	}
	return counter->rows.items[id];
}

/* A wait counts as self weight of the function that waited, and not of the state's frame. */
static u32 self_node(const struct call_tree *tree, u32 leaf, u32 owner)
{
	u32 parent = call_tree_node(tree, leaf)->parent;

	if (leaf == owner || parent == owner ||
	    state_of_frame_name(call_tree_text(tree, leaf)) == STATE_RUNNING)
		return leaf;
	return parent;
}

static void count_leaf(struct counter *counter, u32 leaf, u32 owner, u64 weight)
{
	struct tally *tally = counter->tally;
	u32 node = leaf, self = self_node(counter->tree, leaf, owner);

	tally->total += weight;
	do {
		const struct call_node *call = call_tree_node(counter->tree, node);
		u32 row = row_of(counter,
				 (struct key){ owner, leaf == owner ? NO_LABEL : call->label });

		if (node == self)
			tally->weights.items[row].self += weight;
		if (counter->counted_for.items[row] != leaf)
			tally->weights.items[row].total += weight;
		counter->counted_for.items[row] = leaf;
		node = call->parent;
	} while (leaf != owner && node != owner);
}

/* A node is an owner by its depth, not its label's type: folded text may start with a function. */
void tally_add_tree(struct tally *tally, const struct call_tree *tree,
		    const struct node_weights *weights, const struct view *view)
{
	u32 owner_depth = has_owners(view) ? 1 + view->threads : 0;
	struct counter counter = { .tally = tally, .tree = tree };
	struct {
		u32 owner;
		u32 depth;
	} *places __free = xcalloc(tree->nodes.count, sizeof(*places));

	for (u32 node = 0; node < tree->nodes.count; node++) {
		if (node != ROOT_NODE)
			places[node] = places[call_tree_node(tree, node)->parent];
		if (node != ROOT_NODE && ++places[node].depth <= owner_depth)
			places[node].owner = node;
		if (weights[node].self)
			count_leaf(&counter, node, places[node].owner, weights[node].self);
	}
	intern_table_deinit(&counter.keys);
	vec_deinit(&counter.rows);
	vec_deinit(&counter.counted_for);
}

void tally_add_profile(struct tally *tally, const struct profile *profile, const struct view *view)
{
	struct call_tree tree;

	call_tree_init(&tree, profile, view, tally_shape(profile, view));
	tally_add_tree(tally, &tree, tree.weights.items, view);
	call_tree_deinit(&tree);
}

void tally_add_tally(struct tally *tally, const struct tally *other)
{
	for (u32 row = 0; row < other->weights.count; row++)
		add_to_row(tally, other->names.strings.items[row], other->weights.items[row]);
}

struct ordering {
	const struct tally *tally;
	enum tally_order order;
};

static int compare_rows(const void *a, const void *b, void *context)
{
	const struct ordering *ordering = context;
	const struct node_weights *weights = ordering->tally->weights.items;
	char *const *names = ordering->tally->names.strings.items;
	u32 x = *(const u32 *)a, y = *(const u32 *)b;
	int by_self = compare(weights[y].self, weights[x].self);
	int by_total = compare(weights[y].total, weights[x].total);
	int by_weight = ordering->order == BY_SELF ? by_self ?: by_total : by_total ?: by_self;

	return by_weight ?: strcmp(names[x], names[y]);
}

u32 *tally_sort(const struct tally *tally, enum tally_order order)
{
	u32 *rows = xcalloc(tally->weights.count, sizeof(*rows));

	for (u32 row = 0; row < tally->weights.count; row++)
		rows[row] = row;
	qsort_r(rows, tally->weights.count, sizeof(*rows), compare_rows,
		&(struct ordering){ tally, order });
	return rows;
}

void tally_trim(struct tally *tally, size_t count)
{
	u32 *rows __free = tally_sort(tally, BY_TOTAL);
	struct tally kept = {};

	for (size_t i = 0; i < tally->weights.count; i++) {
		struct node_weights weights = tally->weights.items[rows[i]];

		if (i < count)
			add_to_row(&kept, tally->names.strings.items[rows[i]], weights);
		else if (weights.self)
			add_to_row(&kept, OTHER_NAME,
				   (struct node_weights){ weights.self, weights.self });
	}
	tally_deinit(tally);
	*tally = kept;
}
