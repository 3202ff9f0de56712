// SPDX-License-Identifier: BSD-2-Clause
#include "report/text/table.h"

#include <string.h>

#include "base/clock.h"
#include "base/text.h"
#include "base/utf8.h"

#define MIN_WIDTH 6 /* "BEFORE" */

struct table table_for(const struct metadata *metadata, double total)
{
	double nsec = (double)metadata_weight_nsec(metadata);
	struct table table = { total, 1, "", 0, 0 };

	if (total * nsec >= 10 * NSEC_PER_SEC)
		table = (struct table){ total, nsec / NSEC_PER_SEC, "s", 3, 0 };
	else if (total * nsec >= 10 * NSEC_PER_MSEC)
		table = (struct table){ total, nsec / NSEC_PER_MSEC, "ms", 1, 0 };
	else if (nsec > 0)
		table = (struct table){ total, nsec / NSEC_PER_USEC, "us", 0, 0 };
	table.width = max((int)strlen(weight_cell(&table, total).text) + 1, MIN_WIDTH);
	return table;
}

struct cell weight_cell(const struct table *table, double weight)
{
	struct cell cell;

	snprintf(cell.text, sizeof(cell.text), "%.*f%s", table->decimals, weight * table->factor,
		 table->unit);
	return cell;
}

struct cell share_cell(const struct table *table, double weight)
{
	struct cell cell;

	snprintf(cell.text, sizeof(cell.text), "%.2f%%",
		 table->total > 0 ? 100 * weight / table->total : 0);
	return cell;
}

void print_weight_titles(FILE *out, const struct table *table, const char *name)
{
	fprintf(out, "%*s%% %*s  ", SHARE_WIDTH - 1, name, table->width, name);
}

void print_weight(FILE *out, const struct table *table, u64 weight)
{
	fprintf(out, "%*s %*s  ", SHARE_WIDTH, share_cell(table, (double)weight).text, table->width,
		weight_cell(table, (double)weight).text);
}

struct cell measure_name(const struct metadata *metadata)
{
	static const char *const times[NR_MODES] = {
		[MODE_CPU] = "CPU time",
		[MODE_OFFCPU] = "Time off the CPU",
		[MODE_WALL] = "Wall time",
	};
	struct cell cell;

	snprintf(cell.text, sizeof(cell.text), "%.40s",
		 metadata_weight_nsec(metadata)	       ? times[metadata->mode] :
		 weight_unit(metadata) != UNIT_SAMPLES ? metadata_unit(metadata) :
							 "Samples");
	make_printable(cell.text);
	return cell;
}

void print_heading(FILE *out, const struct metadata *metadata, u64 total)
{
	struct table table = table_for(metadata, (double)total);

	if (!total) {
		fputs("Samples: 0\n", out);
		return;
	}
	fprintf(out, "%s: %s", measure_name(metadata).text, weight_cell(&table, table.total).text);
	if (weight_unit(metadata) == UNIT_SAMPLES && metadata->period)
		fprintf(out, " in %llu sample%s at %.6g Hz", total, plural(total),
			(double)NSEC_PER_SEC / (double)metadata->period);
	fputc('\n', out);
}
