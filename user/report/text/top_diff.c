// SPDX-License-Identifier: BSD-2-Clause
/* The functions that changed most between two profiles, as text. */
#include <math.h>

#include "base/text.h"
#include "report/reports.h"
#include "report/tables/changes.h"
#include "report/text/table.h"

#define RATIO_WIDTH 8

struct comparison {
	struct table table;
	bool in_shares;
	int width; /* of a column */
};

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

static void print_changes(FILE *out, const struct comparison *comparison,
			  const struct changes *changes)
{
	u64 nr_hidden = changes->nr_hidden;
	int width = comparison->width;

	print_span(out, " SELF ", 3 * (width + 1) + RATIO_WIDTH, "  ");
	print_span(out, " TOTAL ", 3 * width + 2, "\n");
	fprintf(out, "%*s %*s %*s %*s  %*s %*s %*s  FUNCTION\n", width, "BEFORE", width, "AFTER",
		width, "CHANGE", RATIO_WIDTH, "CHANGE%", width, "BEFORE", width, "AFTER", width,
		"CHANGE");
	vec_for_each(change, &changes->shown)
		print_change(out, comparison, change);
	if (nr_hidden)
		fprintf(out, "Not shown: %llu row%s, with %s of SELF\n", nr_hidden,
			plural(nr_hidden), change_cell(comparison, changes->hidden_change).text);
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
	struct changes changes;

	changes_init(&changes, before, after, view);
	comparison.table = table_for(changes.diff.metadata,
				     max(changes.totals[BEFORE], changes.totals[AFTER]));
	comparison.width = view->normalize ? SHARE_WIDTH + 1 : comparison.table.width;

	if (view->normalize) {
		fputs("Shares of each profile\nBefore: ", out);
		print_heading(out, &before->metadata, changes.tallies[BEFORE].total);
		fputs("After:  ", out);
		print_heading(out, &after->metadata, changes.tallies[AFTER].total);
	} else {
		print_totals(out, &comparison, &changes.diff, changes.totals);
		if (!*metadata_kind(&before->metadata) != !*metadata_kind(&after->metadata))
			fputs("Folded text tells no rate, and is taken to have the recording's\n",
			      out);
	}
	fputc('\n', out);
	if (changes.shown.count)
		print_changes(out, &comparison, &changes);
	else
		fputs("No function changed\n", out);
	changes_deinit(&changes);
}
