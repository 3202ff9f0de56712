// SPDX-License-Identifier: BSD-2-Clause
#include "report/text/top.h"

#include "base/text.h"
#include "report/idle.h"
#include "report/reports.h"

static const char *const state_titles[NR_STATES] = {
	[STATE_RUNNING] = "RUNNING",   [STATE_SLEEPING] = "SLEEPING", [STATE_IO] = "IO",
	[STATE_RUNNABLE] = "RUNNABLE", [STATE_STOPPED] = "STOPPED",   [STATE_LOCK] = "LOCK",
};

/* A bit for each state that has weight, or 0 if nothing waited. */
static u32 states_in(const struct tally *tally)
{
	u32 states = 0;

	vec_for_each(weights, &tally->weights)
		for (enum thread_state state = 0; state < NR_STATES; state++)
			states |= !!weights->by_state[state] << state;
	return states == 1U << STATE_RUNNING ? 0 : states;
}

/* Prints the parts of a row's SELF, or with NULL for @weights, their titles. */
static void print_states(FILE *out, const struct table *table, u32 states,
			 const struct row_weights *weights)
{
	for (enum thread_state state = 0; state < NR_STATES; state++) {
		int width = max(table->width, (int)strlen(state_titles[state]));
		struct cell cell = { "-" };

		if (weights && weights->by_state[state])
			cell = weight_cell(table, (double)weights->by_state[state]);
		if (states >> state & 1)
			fprintf(out, "%*s  ", width, weights ? cell.text : state_titles[state]);
	}
}

void print_top(FILE *out, const struct tally *tally, const struct metadata *metadata,
	       enum tally_order order, u64 limit)
{
	struct table table = table_for(metadata, (double)tally->total);
	u64 count = min(limit, (u64)tally->weights.count), rest = tally->total;
	u64 nr_hidden = tally->weights.count - count;
	u32 *rows __free = tally_sort(tally, order);
	u32 states = states_in(tally);

	print_weight_titles(out, &table, "SELF");
	print_weight_titles(out, &table, "TOTAL");
	print_states(out, &table, states, NULL);
	fputs("FUNCTION\n", out);
	for (u64 i = 0; i < count; i++) {
		const struct row_weights *weights = &tally->weights.items[rows[i]];

		print_weight(out, &table, weights->self);
		print_weight(out, &table, weights->total);
		print_states(out, &table, states, weights);
		fprintf(out, "%s\n", tally->names.strings.items[rows[i]]);
		rest -= weights->self;
	}
	if (nr_hidden)
		fprintf(out, "Not shown: %llu row%s, with %s of SELF\n", nr_hidden,
			plural(nr_hidden), share_cell(&table, (double)rest).text);
}

void print_idle(FILE *out, const struct ranking *ranking, const struct metadata *metadata,
		u64 limit)
{
	const struct tally *idle = &ranking->idle;
	struct table table = table_for(metadata, (double)idle->total);
	u32 *rows __free = tally_sort(idle, BY_SELF);
	u64 rest = idle->total;

	if (!idle->total)
		return;
	fprintf(out, "Idle, and summed apart: %s of %u thread%s in one wait for the whole run\n",
		weight_cell(&table, table.total).text, ranking->nr_idle_threads,
		plural(ranking->nr_idle_threads));
	for (u64 i = 0; i < limit && rest; i++) {
		u64 self = idle->weights.items[rows[i]].self;

		fprintf(out, "%*s  %s\n", SHARE_WIDTH + 1 + table.width,
			weight_cell(&table, (double)self).text, idle->names.strings.items[rows[i]]);
		rest -= self;
	}
	if (limit && rest)
		fprintf(out, "%*s  in other calls\n", SHARE_WIDTH + 1 + table.width,
			weight_cell(&table, (double)rest).text);
}

void write_top(FILE *out, const struct profile *profile, const struct view *view)
{
	bool *is_idle __free = find_idle_sites(profile);
	u64 limit = view->limit ?: DEFAULT_TOP_ROWS;
	struct ranking ranking;

	ranking_init(&ranking, profile, view, is_idle);
	print_heading(out, &profile->metadata, ranking.active.total);
	fputc('\n', out);
	print_top(out, &ranking.active, &profile->metadata, BY_SELF, limit);
	if (ranking.idle.total)
		fputc('\n', out);
	print_idle(out, &ranking, &profile->metadata, min(limit, (u64)IDLE_ROWS));
	ranking_deinit(&ranking);
}
