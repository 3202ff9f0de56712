// SPDX-License-Identifier: BSD-2-Clause
/* The functions that changed most between two profiles. */
#include <math.h>

#include "base/text.h"
#include "report/diff.h"
#include "report/reports.h"
#include "report/text/top.h"

#define RATIO_WIDTH 8

/* A difference below this share of the weight is only an error of scaling, and counts as none. */
#define ROUNDING_ERROR 1e-12

/* A function's weights on both sides, in the diff's common unit. */
struct change {
	const char *name;
	double self[NR_SIDES];
	double total[NR_SIDES];
};

struct comparison {
	struct table table;
	bool in_shares;
	int width; /* of a column */
	struct tally tallies[NR_SIDES];
	VEC(struct change) changes;
};

static double difference(const double *weights)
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

static void find_changes(struct comparison *comparison, const struct diff *diff,
			 const struct view *view)
{
	struct tally *tallies = comparison->tallies;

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
			vec_push(&comparison->changes, change);
	}
	vec_sort(&comparison->changes, compare_changes);
}

static struct cell value_cell(const struct comparison *comparison, double weight)
{
	return (comparison->in_shares ? share_cell : weight_cell)(&comparison->table, weight);
}

static struct cell change_cell(const struct comparison *comparison, double change)
{
	struct cell cell = value_cell(comparison, fabs(change)), size = cell;

	if (strpbrk(size.text, "123456789"))
		snprintf(cell.text, sizeof(cell.text), "%c%.46s", change > 0 ? '+' : '-',
			 size.text);
	return cell;
}

/* The change as a share of what there was before. */
static struct cell ratio_cell(const double *weights)
{
	struct cell cell = { "-" };

	if (weights[BEFORE] > 0)
		snprintf(cell.text, sizeof(cell.text),
			 difference(weights) < 100 * weights[BEFORE] ? "%+.1f%%" : "%+.0f%%",
			 100 * difference(weights) / weights[BEFORE]);
	return cell;
}

static void print_sides(FILE *out, const struct comparison *comparison, const double *weights)
{
	int width = comparison->width;

	fprintf(out, "%*s %*s %*s ", width, value_cell(comparison, weights[BEFORE]).text, width,
		value_cell(comparison, weights[AFTER]).text, width,
		change_cell(comparison, difference(weights)).text);
}

static void print_change(FILE *out, const struct comparison *comparison,
			 const struct change *change)
{
	struct cell ratio = ratio_cell(change->self);

	if (change->total[BEFORE] == 0)
		ratio = (struct cell){ "new" };
	else if (change->total[AFTER] == 0)
		ratio = (struct cell){ "gone" };
	print_sides(out, comparison, change->self);
	fprintf(out, "%*s  ", RATIO_WIDTH, ratio.text);
	print_sides(out, comparison, change->total);
	fprintf(out, " %s\n", change->name);
}

static void print_span(FILE *out, const char *title, int width, const char *end)
{
	int start = (width - (int)strlen(title)) / 2, after = start + (int)strlen(title);

	for (int i = 0; i < width; i++)
		fputc(i >= start && i < after ? title[i - start] : '-', out);
	fputs(end, out);
}

static void print_changes(FILE *out, const struct comparison *comparison, u64 limit)
{
	u64 count = min(limit, (u64)comparison->changes.count);
	u64 nr_hidden = comparison->changes.count - count;
	int width = comparison->width;
	double rest = 0;

	print_span(out, " SELF ", 3 * (width + 1) + RATIO_WIDTH, "  ");
	print_span(out, " TOTAL ", 3 * width + 2, "\n");
	fprintf(out, "%*s %*s %*s %*s  %*s %*s %*s  FUNCTION\n", width, "BEFORE", width, "AFTER",
		width, "CHANGE", RATIO_WIDTH, "CHANGE%", width, "BEFORE", width, "AFTER", width,
		"CHANGE");
	for (u64 i = 0; i < count; i++)
		print_change(out, comparison, &comparison->changes.items[i]);
	for (u64 i = count; i < comparison->changes.count; i++)
		rest += difference(comparison->changes.items[i].self);
	if (nr_hidden)
		fprintf(out, "Not shown: %llu row%s, with %s of SELF\n", nr_hidden,
			plural(nr_hidden), change_cell(comparison, rest).text);
}

static void print_totals(FILE *out, const struct comparison *comparison, const struct diff *diff,
			 const double *totals)
{
	fprintf(out, "%s: %s before, %s after, %s", measure_name(diff->metadata).text,
		value_cell(comparison, totals[BEFORE]).text,
		value_cell(comparison, totals[AFTER]).text,
		change_cell(comparison, difference(totals)).text);
	if (totals[BEFORE] > 0)
		fprintf(out, " (%s)", ratio_cell(totals).text);
	fputc('\n', out);
}

void write_top_diff(FILE *out, const struct profile *before, const struct profile *after,
		    const struct view *view)
{
	struct comparison comparison = { .in_shares = view->normalize };
	double totals[NR_SIDES];
	struct view tidy = tidy_view(view);
	struct diff diff;

	diff_init(&diff, before, after, &tidy,
		  tally_shape(before, view) | tally_shape(after, view));
	for (enum diff_side side = 0; side < NR_SIDES; side++)
		totals[side] = diff_total(&diff, side, ROOT_NODE);
	comparison.table = table_for(diff.metadata, max(totals[BEFORE], totals[AFTER]));
	comparison.width = view->normalize ? SHARE_WIDTH + 1 : comparison.table.width;
	find_changes(&comparison, &diff, view);

	if (view->normalize) {
		fputs("Shares of each profile\nBefore: ", out);
		print_heading(out, &before->metadata, comparison.tallies[BEFORE].total);
		fputs("After:  ", out);
		print_heading(out, &after->metadata, comparison.tallies[AFTER].total);
	} else {
		print_totals(out, &comparison, &diff, totals);
		if (!*metadata_kind(&before->metadata) != !*metadata_kind(&after->metadata))
			fputs("Folded text tells no rate, and is taken to have the recording's\n",
			      out);
	}
	fputc('\n', out);
	if (comparison.changes.count)
		print_changes(out, &comparison, view->limit ?: DEFAULT_TOP_ROWS);
	else
		fputs("No function changed\n", out);

	vec_deinit(&comparison.changes);
	tally_deinit(&comparison.tallies[BEFORE]);
	tally_deinit(&comparison.tallies[AFTER]);
	diff_deinit(&diff);
}
