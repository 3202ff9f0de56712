// SPDX-License-Identifier: BSD-2-Clause
/* The hot lines of the hot files, as text. */
#include "report/tables/source.h"

#include "report/reports.h"
#include "report/text/columns.h"
#include "report/text/table.h"

static void print_title(FILE *out, const struct table *table, const struct excerpt *excerpt)
{
	fputc('\n', out);
	print_text(out, excerpt->path);
	fprintf(out, ": %s total, %s self\n",
		share_cell(table, (double)excerpt->weights.total).text,
		share_cell(table, (double)excerpt->weights.self).text);
	if (excerpt->near_path) {
		fputs("Text from ./", out);
		print_text(out, excerpt->near_path);
		fputc('\n', out);
	}
	if (excerpt->problem)
		fprintf(out, "No text: %s\n", excerpt->problem);
	if (excerpt->is_modified)
		fputs("The file was modified after the run began, so this may not be the text that ran\n",
		      out);
}

static void print_columns(FILE *out, const char *total, const char *self, const char *line)
{
	fprintf(out, "%*s %*s %6s", SHARE_WIDTH, total, SHARE_WIDTH, self, line);
}

static void print_line(FILE *out, const struct table *table, const struct excerpt_line *line)
{
	struct cell total = {}, self = {}, number;

	if (line->function) {
		total = share_cell(table, (double)line->weights.total);
		self = share_cell(table, (double)line->weights.self);
	}
	snprintf(number.text, sizeof(number.text), "%u", line->number);
	print_columns(out, total.text, self.text, number.text);
	if (!line->text) {
		fputs("  [in ", out);
		print_text(out, line->function);
		fputc(']', out);
	} else if (line->length) {
		char *text __free = expand_tabs(line->text, line->length);

		fprintf(out, "  %s%s", text, line->is_cut ? "..." : "");
	}
	fputc('\n', out);
}

static void print_excerpt(FILE *out, const struct table *table, const struct excerpt *excerpt)
{
	print_title(out, table, excerpt);
	print_columns(out, "TOTAL", "SELF", "LINE");
	fputc('\n', out);
	vec_for_each(line, &excerpt->lines) {
		if (line->text && line > excerpt->lines.items && line->number - line[-1].number > 1)
			fprintf(out, "%*s\n", 2 * SHARE_WIDTH + 8, "...");
		print_line(out, table, line);
	}
	if (excerpt->is_short)
		fprintf(out, "The file ends at line %u, so it is not the one that ran\n",
			excerpt->file.number - 1);
}

void write_source(FILE *out, const struct profile *profile, const struct view *view)
{
	struct excerpt excerpt = {};
	struct listing listing;
	struct table table;

	listing_init(&listing, profile, view);
	table = table_for(&profile->metadata, (double)listing.total);
	print_heading(out, &profile->metadata, listing.total);
	while (listing_next(&listing, &excerpt))
		print_excerpt(out, &table, &excerpt);
	if (listing.hidden || listing.unplaced)
		fputc('\n', out);
	if (listing.hidden)
		fprintf(out, "Not shown: lines with %s of SELF\n",
			share_cell(&table, (double)listing.hidden).text);
	if (listing.unplaced)
		fprintf(out,
			"No source line: %s; native code needs debug information (-g), and folded text --lines\n",
			share_cell(&table, (double)listing.unplaced).text);
	listing_deinit(&listing);
}
