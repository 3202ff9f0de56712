// SPDX-License-Identifier: BSD-2-Clause
#include "report/text/top.h"

#include "base/text.h"
#include "report/reports.h"

void print_top(FILE *out, const struct tally *tally, const struct metadata *metadata,
	       enum tally_order order, u64 limit)
{
	struct table table = table_for(metadata, (double)tally->total);
	u64 count = min(limit, (u64)tally->weights.count), rest = tally->total;
	u64 nr_hidden = tally->weights.count - count;
	u32 *rows __free = tally_sort(tally, order);

	print_weight_titles(out, &table, "SELF");
	print_weight_titles(out, &table, "TOTAL");
	fputs("FUNCTION\n", out);
	for (u64 i = 0; i < count; i++) {
		const struct node_weights *weights = &tally->weights.items[rows[i]];

		print_weight(out, &table, weights->self);
		print_weight(out, &table, weights->total);
		fprintf(out, "%s\n", tally->names.strings.items[rows[i]]);
		rest -= weights->self;
	}
	if (nr_hidden)
		fprintf(out, "Not shown: %llu row%s, with %s of SELF\n", nr_hidden,
			plural(nr_hidden), share_cell(&table, (double)rest).text);
}

void write_top(FILE *out, const struct profile *profile, const struct view *view)
{
	struct tally tally = {};

	tally_add_profile(&tally, profile, view);
	print_heading(out, &profile->metadata, tally.total);
	fputc('\n', out);
	print_top(out, &tally, &profile->metadata, BY_SELF, view->limit ?: DEFAULT_TOP_ROWS);
	tally_deinit(&tally);
}
