// SPDX-License-Identifier: BSD-2-Clause
#include "report/text/top.h"

#include "base/text.h"
#include "report/reports.h"

#define IDLE_ROWS 5
#define HOTTEST_ROWS 5
#define STATE_WIDTH 8 /* of the longest title */

static const char *const state_titles[NR_STATES] = {
	[STATE_RUNNING] = "RUNNING",   [STATE_SLEEPING] = "SLEEPING", [STATE_IO] = "IO",
	[STATE_RUNNABLE] = "RUNNABLE", [STATE_STOPPED] = "STOPPED",   [STATE_LOCK] = "LOCK",
};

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
	struct top_rows rows __cleanup(top_rows_deinit);

	top_rows_init(&rows, tally, order, limit);
	print_weight_titles(out, &table, "SELF");
	print_weight_titles(out, &table, "TOTAL");
	print_states(out, &table, rows.states, NULL);
	fputs("FUNCTION\n", out);
	vec_for_each(row, &rows.shown) {
		print_weight(out, &table, row->weights->self);
		print_weight(out, &table, row->weights->total);
		print_states(out, &table, rows.states, row->weights);
		fprintf(out, "%s\n", row->name);
	}
	if (rows.nr_hidden)
		fprintf(out, "Not shown: %llu row%s, with %s of SELF\n", rows.nr_hidden,
			plural(rows.nr_hidden), share_cell(&table, (double)rows.hidden_self).text);
}

void print_idle(FILE *out, const struct ranking *ranking, const struct metadata *metadata,
		u64 limit)
{
	const struct tally *idle = &ranking->idle;
	struct table table = table_for(metadata, (double)idle->total);
	struct top_rows rows;

	if (!idle->total)
		return;
	fprintf(out, "Idle, and summed apart: %s of %u thread%s in one wait for the whole run\n",
		weight_cell(&table, table.total).text, ranking->nr_idle_threads,
		plural(ranking->nr_idle_threads));
	top_rows_init_leaves(&rows, idle, limit);
	vec_for_each(row, &rows.shown)
		fprintf(out, "%*s  %s\n", SHARE_WIDTH + 1 + table.width,
			weight_cell(&table, (double)row->weights->self).text, row->name);
	if (limit && rows.nr_hidden)
		fprintf(out, "%*s  in other calls\n", SHARE_WIDTH + 1 + table.width,
			weight_cell(&table, (double)rows.hidden_self).text);
	top_rows_deinit(&rows);
}

static enum thread_state main_state(const struct row_weights *weights)
{
	enum thread_state longest = STATE_RUNNING;

	for (enum thread_state state = 0; state < NR_STATES; state++)
		if (weights->by_state[state] > weights->by_state[longest])
			longest = state;
	return longest;
}

void print_hottest(FILE *out, const struct profile *profile, const struct view *view)
{
	struct ranking ranking __cleanup(ranking_deinit);
	struct top_rows rows __cleanup(top_rows_deinit);
	struct table table;

	rank_profile(&ranking, profile, view);
	top_rows_init_leaves(&rows, &ranking.active, HOTTEST_ROWS);
	table = table_for(&profile->metadata, (double)rows.total);
	print_weight_titles(out, &table, "SELF");
	if (rows.states)
		fprintf(out, "%-*s  ", STATE_WIDTH, "MOSTLY");
	fputs("FUNCTION\n", out);
	vec_for_each(row, &rows.shown) {
		print_weight(out, &table, row->weights->self);
		if (rows.states)
			fprintf(out, "%-*s  ", STATE_WIDTH, state_titles[main_state(row->weights)]);
		fprintf(out, "%s\n", row->name);
	}
	print_idle(out, &ranking, &profile->metadata, 0);
}

void write_top(FILE *out, const struct profile *profile, const struct view *view)
{
	u64 limit = view->limit ?: DEFAULT_TOP_ROWS;
	struct ranking ranking;

	rank_profile(&ranking, profile, view);
	print_heading(out, &profile->metadata, ranking.active.total);
	fputc('\n', out);
	print_top(out, &ranking.active, &profile->metadata, BY_SELF, limit);
	if (ranking.idle.total)
		fputc('\n', out);
	print_idle(out, &ranking, &profile->metadata, min(limit, (u64)IDLE_ROWS));
	ranking_deinit(&ranking);
}
