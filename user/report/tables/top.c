// SPDX-License-Identifier: BSD-2-Clause
#include "report/tables/top.h"

#include "report/idle.h"

static u32 states_in(const struct tally *tally)
{
	u32 states = 0;

	vec_for_each(weights, &tally->weights)
		for (enum thread_state state = 0; state < NR_STATES; state++)
			states |= !!weights->by_state[state] << state;
	return states == 1U << STATE_RUNNING ? 0 : states;
}

static void choose_rows(struct top_rows *rows, const struct tally *tally, enum tally_order order,
			u64 limit, u64 least_self)
{
	u32 *sorted __free = tally_sort(tally, order);

	*rows = (struct top_rows){ .total = tally->total };
	for (size_t i = 0; i < tally->weights.count; i++) {
		struct top_row row = { tally->names.strings.items[sorted[i]],
				       &tally->weights.items[sorted[i]] };

		if (row.weights->self < least_self)
			continue;
		if (rows->shown.count < limit) {
			vec_push(&rows->shown, row);
		} else {
			rows->nr_hidden++;
			rows->hidden_self += row.weights->self;
		}
	}
	rows->states = states_in(tally);
}

void top_rows_init(struct top_rows *rows, const struct tally *tally, enum tally_order order,
		   u64 limit)
{
	choose_rows(rows, tally, order, limit, 0);
}

void top_rows_init_leaves(struct top_rows *rows, const struct tally *tally, u64 limit)
{
	choose_rows(rows, tally, BY_SELF, limit, 1);
}

void top_rows_deinit(struct top_rows *rows)
{
	vec_deinit(&rows->shown);
}

void rank_profile(struct ranking *ranking, const struct profile *profile, const struct view *view)
{
	bool *is_idle __free = find_idle_sites(profile);

	ranking_init(ranking, profile, view, is_idle);
}
