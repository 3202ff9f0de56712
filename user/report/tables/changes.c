// SPDX-License-Identifier: BSD-2-Clause
#include "report/tables/changes.h"

#include <math.h>

#include "report/tables/top.h"

/* A difference below this share of the weight is only an error of scaling, and counts as none. */
#define ROUNDING_ERROR 1e-12

double difference(const double *weights)
{
	double change = weights[AFTER] - weights[BEFORE];

	return fabs(change) > weights[AFTER] * ROUNDING_ERROR ? change : 0;
}

static int compare_changes(const void *a, const void *b)
{
	const struct change *x = a, *y = b;
	int by_self = compare(fabs(difference(y->self)), fabs(difference(x->self)));
	int by_total = compare(fabs(difference(y->total)), fabs(difference(x->total)));

	return by_self ?: by_total ?: strcmp(x->name, y->name);
}

static void find_changes(struct changes *changes, const struct view *view)
{
	const struct diff *diff = &changes->diff;
	struct tally *tallies = changes->tallies;

	for (enum diff_side side = 0; side < NR_SIDES; side++)
		tally_add_tree(&tallies[side],
			       &(struct row_finder){ &diff->tree, diff->traits.items },
			       diff->weights[side], view);
	vec_for_each(name, &tallies[BEFORE].names.strings)
		tally_row(&tallies[AFTER], *name);
	vec_for_each(name, &tallies[AFTER].names.strings) {
		struct change change = { .name = *name };

		for (enum diff_side side = 0; side < NR_SIDES; side++) {
			u32 row = tally_row(&tallies[side], change.name);
			const struct row_weights *weights = &tallies[side].weights.items[row];

			change.self[side] = (double)weights->self * diff->scale[side];
			change.total[side] = (double)weights->total * diff->scale[side];
		}
		if (difference(change.self) != 0 || difference(change.total) != 0)
			vec_push(&changes->shown, change);
	}
	vec_sort(&changes->shown, compare_changes);
}

void changes_init(struct changes *changes, const struct profile *before,
		  const struct profile *after, const struct view *view)
{
	u64 limit = view->limit ?: DEFAULT_TOP_ROWS;
	struct view tidy = tidy_view(view);

	*changes = (struct changes){};
	diff_init(&changes->diff, before, after, &tidy,
		  tally_shape(before, view) | tally_shape(after, view));
	for (enum diff_side side = 0; side < NR_SIDES; side++)
		changes->totals[side] = diff_total(&changes->diff, side, ROOT_NODE);
	find_changes(changes, view);
	for (u64 i = limit; i < changes->shown.count; i++) {
		changes->hidden_change += difference(changes->shown.items[i].self);
		changes->nr_hidden++;
	}
	changes->shown.count -= changes->nr_hidden;
}

void changes_deinit(struct changes *changes)
{
	vec_deinit(&changes->shown);
	tally_deinit(&changes->tallies[BEFORE]);
	tally_deinit(&changes->tallies[AFTER]);
	diff_deinit(&changes->diff);
}
