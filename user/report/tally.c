// SPDX-License-Identifier: BSD-2-Clause
#include "report/tally.h"

/* For samples of which the view shows nothing, such as those in user code under -K. */
#define NO_FRAMES_NAME "[no frames]"
#define OTHER_NAME "[other]"

/* What a row stands for. */
struct key {
	u32 owner; /* the node of its process or thread, or the root */
	struct row row;
};

struct counter {
	struct tally *tally;
	const struct row_finder *finder;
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
		vec_push(&tally->weights, (struct row_weights){});
	return row;
}

static void add_to_row(struct tally *tally, const char *name, struct row_weights weights)
{
	u32 row = tally_row(tally, name);

	tally->weights.items[row].self += weights.self;
	tally->weights.items[row].total += weights.total;
	for (enum thread_state state = 0; state < NR_STATES; state++)
		tally->weights.items[row].by_state[state] += weights.by_state[state];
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

static char *row_name(const struct call_tree *tree, struct row row)
{
	if (row.label == NO_LABEL)
		return xstrdup(NO_FRAMES_NAME);
	if (row.caller == NO_LABEL)
		return xstrdup(call_tree_label_text(tree, row.label));
	return xasprintf("%s > %s", call_tree_label_text(tree, row.caller),
			 call_tree_label_text(tree, row.label));
}

static char *key_name(const struct call_tree *tree, struct key key)
{
	char *name __free = row_name(tree, key.row);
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
		char *name __free = key_name(counter->finder->tree, key);

		vec_push(&counter->rows, tally_row(counter->tally, name));
		while (counter->counted_for.count < counter->tally->weights.count)
			vec_push(&counter->counted_for, ~0U);
	}
	return counter->rows.items[id];
}

/* Adds to the total of @key's row, unless @leaf is in it already, and returns the row's weights. */
static struct row_weights *count_once(struct counter *counter, struct key key, u32 leaf, u64 weight)
{
	u32 row = row_of(counter, key);

	if (counter->counted_for.items[row] != leaf)
		counter->tally->weights.items[row].total += weight;
	counter->counted_for.items[row] = leaf;
	return &counter->tally->weights.items[row];
}

static void count_leaf(struct counter *counter, u32 leaf, u32 owner, u64 weight)
{
	const struct row_finder *finder = counter->finder;
	const struct call_node *call = call_tree_node(finder->tree, leaf);
	enum thread_state state = leaf == owner ? STATE_RUNNING : finder->traits[call->label].state;
	u32 last = state == STATE_RUNNING ? leaf : call->parent;
	struct key key = { owner, { NO_LABEL, NO_LABEL } };
	struct row_weights *self;

	if (last != owner)
		key.row = self_row(finder, leaf);
	self = count_once(counter, key, leaf, weight);
	self->self += weight;
	self->by_state[state] += weight;
	counter->tally->total += weight;
	for (u32 node = last; node != owner; node = call_tree_node(finder->tree, node)->parent)
		count_once(counter, (struct key){ owner, node_row(finder, node) }, leaf, weight);
}

/* A node is an owner by its depth, not its label's type: folded text may start with a function. */
void tally_add_tree(struct tally *tally, const struct row_finder *finder,
		    const struct node_weights *weights, const struct view *view)
{
	u32 owner_depth = has_owners(view) ? 1 + view->threads : 0;
	struct counter counter = { .tally = tally, .finder = finder };
	const struct call_tree *tree = finder->tree;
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
	const struct row_weights *weights = ordering->tally->weights.items;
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
		struct row_weights weights = tally->weights.items[rows[i]];

		if (i < count) {
			add_to_row(&kept, tally->names.strings.items[rows[i]], weights);
		} else if (weights.self) {
			weights.total = weights.self;
			add_to_row(&kept, OTHER_NAME, weights);
		}
	}
	tally_deinit(tally);
	*tally = kept;
}

void ranking_init(struct ranking *ranking, const struct profile *profile, const struct view *view,
		  const bool *is_idle)
{
	struct view tidy = tidy_view(view);
	struct node_weights *idle __free = NULL;
	struct traits *traits __free = NULL;
	struct call_tree tree;

	*ranking = (struct ranking){};
	call_tree_init(&tree, profile, &tidy, tally_shape(profile, view));
	traits = find_traits(&tree, profile, &tidy);
	idle = xcalloc(tree.nodes.count, sizeof(*idle));
	for (u32 site = 0; site < profile->sites.count; site++) {
		if (!is_idle[site])
			continue;
		ranking->nr_idle_threads++;
		idle[tree.site_nodes[site]].self += profile_weight(profile, site);
		tree.weights.items[tree.site_nodes[site]].self -= profile_weight(profile, site);
	}
	tally_add_tree(&ranking->active, &(struct row_finder){ &tree, traits }, tree.weights.items,
		       view);
	if (ranking->nr_idle_threads)
		tally_add_tree(&ranking->idle, &(struct row_finder){ &tree, traits }, idle, view);
	call_tree_deinit(&tree);
}

void ranking_deinit(struct ranking *ranking)
{
	tally_deinit(&ranking->active);
	tally_deinit(&ranking->idle);
	ranking->nr_idle_threads = 0;
}

void ranking_add(struct ranking *sum, const struct ranking *part)
{
	tally_add_tally(&sum->active, &part->active);
	tally_add_tally(&sum->idle, &part->idle);
	sum->nr_idle_threads = max(sum->nr_idle_threads, part->nr_idle_threads);
}
