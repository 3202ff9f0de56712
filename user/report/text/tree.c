// SPDX-License-Identifier: BSD-2-Clause
/*
 * The call tree as a table. Only a fork indents, so that deep stacks stay readable: a function's
 * only callee is directly under it, and direct recursion is one row.
 */
#include "report/tables/tree.h"

#include "report/reports.h"
#include "report/text/table.h"

/* The most forks that are drawn side by side. Deeper forks start again from the left. */
#define MAX_INDENT 16

struct printer {
	FILE *out;
	struct table table;
	bool has_self;
	bool *has_more; /* by fork above the current row: whether more branches follow */
};

static void print_start(struct printer *printer, const struct tree_row *row)
{
	u32 skipped = row->forks ? (row->forks - 1) / MAX_INDENT * MAX_INDENT : 0;

	print_weight(printer->out, &printer->table, row->weights.total);
	if (printer->has_self)
		print_weight(printer->out, &printer->table, row->weights.self);
	if (row->is_branch)
		printer->has_more[row->forks - 1] = !row->is_last;
	if (skipped)
		fprintf(printer->out, "[+%u] ", skipped);
	for (u32 fork = skipped; fork < row->forks; fork++) {
		if (row->is_branch && fork == row->forks - 1)
			fputs(row->is_last ? "`- " : "|- ", printer->out);
		else
			fputs(printer->has_more[fork] ? "|  " : "   ", printer->out);
	}
}

static void print_row(struct printer *printer, const struct tree_row *row)
{
	print_start(printer, row);
	if (!row->name)
		fprintf(printer->out, "[%u pruned]\n", row->nr_pruned);
	else if (row->recursion > 1)
		fprintf(printer->out, "%s [%u deep]\n", row->name, row->recursion);
	else
		fprintf(printer->out, "%s\n", row->name);
}

void write_tree(FILE *out, const struct profile *profile, const struct view *view)
{
	struct printer printer = { .out = out, .has_self = !view->invert };
	struct tree_table tree;

	tree_table_init(&tree, profile, view);
	printer.has_more = xcalloc(tree.rows.count, sizeof(*printer.has_more));
	printer.table = table_for(&profile->metadata, (double)tree.total);
	print_heading(out, &profile->metadata, tree.total);
	fprintf(out, "Under each function are its %s; ", view->invert ? "callers" : "callees");
	if (view->limit)
		fprintf(out, "all but the heaviest %llu are pruned\n\n", view->limit);
	else
		fprintf(out, "those below %g%% are pruned\n\n", TREE_MIN_PERCENT);
	print_weight_titles(out, &printer.table, "TOTAL");
	if (printer.has_self)
		print_weight_titles(out, &printer.table, "SELF");
	fputs("FUNCTION\n", out);
	vec_for_each(row, &tree.rows) {
		if (row->parent == NO_PARENT && row > tree.rows.items)
			fputc('\n', out);
		print_row(&printer, row);
	}
	free(printer.has_more);
	tree_table_deinit(&tree);
}
