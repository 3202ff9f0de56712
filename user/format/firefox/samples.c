// SPDX-License-Identifier: BSD-2-Clause
/*
 * In the viewer, a sample has no length: it is either inside a selected range or outside, and it is
 * drawn up to the next sample. So a wait is cut into slices, and a thread that then has no samples
 * for a while gets an idle row, which has no stack and no weight.
 *
 * The table is an array for each column. To keep no rows in memory, each column is a pass of its
 * own over the samples.
 */
#include "format/firefox/samples.h"

#include "base/clock.h"
#include "base/decimal.h"

#define CELL_ROOM (DECIMAL_ROOM + 1) /* each cell starts with a comma */
#define TEXT_SIZE (32 * KiB)

enum column {
	COLUMN_NONE, /* for the pass that only counts the rows */
	COLUMN_STACKS,
	COLUMN_TIMES,
	COLUMN_WEIGHTS,
	COLUMN_CPU_TIMES,
};

/* Rows that differ only in site and time. */
struct rows {
	u32 count;
	const u32 *sites;
	const u64 *times;
	const bool *are_idle_after; /* whether an idle row follows each, @length later */
	u64 length;
	u64 weight;
	u64 cpu_time;
};

struct cell {
	char text[CELL_ROOM];
	size_t size;
};

struct table {
	struct json *json;
	struct firefox_tables *tables;
	const struct timeline *samples;
	u64 slice;
	u64 cpu_nsec; /* the CPU time that a weight of 1 stands for, or 0 if that is not known */
	bool weighs_time;

	/* The state of a pass. */
	enum column column;
	u64 nr_rows;
	u64 time; /* of the last row */
	char *end;
	char text[TEXT_SIZE + 2 * BATCH_SIZE * CELL_ROOM];
};

bool firefox_has_cpu_time(const struct profile *profile)
{
	return profile_is_timed(profile) && metadata_weight_nsec(&profile->metadata) &&
	       profile->metadata.mode != MODE_OFFCPU;
}

static struct cell make_cell(u64 number, bool is_time)
{
	struct cell cell = { .text = "," };
	char *digits = cell.text + 1;

	cell.size = (is_time ? put_thousandths(digits, number) : put_decimal(digits, number)) -
		    cell.text;
	return cell;
}

/* Idle rows come as good as at random, so the text is always copied, and then counted or not. */
static inline char *put_cell_if(char *to, const struct cell *cell, bool is_wanted)
{
	memcpy(to, cell->text, sizeof(cell->text));
	return to + cell->size * is_wanted;
}

static char *put_stacks(char *to, struct rows rows, struct firefox_tables *tables)
{
	static const struct cell idle = { ",null", sizeof(",null") - 1 };
	u32 stacks[BATCH_SIZE];

	for (u32 i = 0; i < rows.count; i++)
		stacks[i] = firefox_stack(tables, rows.sites[i]);
	for (u32 i = 0; i < rows.count; i++) {
		*to++ = ',';
		to = put_cell_if(put_decimal(to, stacks[i]), &idle, rows.are_idle_after[i]);
	}
	return to;
}

/* Each cell is the time since the row before. */
static char *put_times(char *to, struct rows rows, u64 *last_time)
{
	struct cell idle = make_cell(rows.length, true);
	u64 time = *last_time;

	for (u32 i = 0; i < rows.count; i++) {
		bool is_idle = rows.are_idle_after[i];

		*to++ = ',';
		to = put_cell_if(put_thousandths(to, rows.times[i] - time), &idle, is_idle);
		time = rows.times[i] + rows.length * is_idle;
	}
	*last_time = time;
	return to;
}

static char *put_constants(char *to, struct rows rows, struct cell cell)
{
	static const char idle[] = { ',', '0' };

	memcpy(cell.text + cell.size, idle, sizeof(idle));
	for (u32 i = 0; i < rows.count; i++)
		to = put_cell_if(to, &cell, true) + sizeof(idle) * rows.are_idle_after[i];
	return to;
}

static void flush_text(struct table *table)
{
	json_elements(table->json, table->text, table->end - table->text);
	table->end = table->text;
}

static void add_rows(struct table *table, struct rows rows)
{
	switch (table->column) {
	case COLUMN_NONE:
		for (u32 i = 0; i < rows.count; i++)
			table->nr_rows += 1 + rows.are_idle_after[i];
		break;
	case COLUMN_STACKS:
		table->end = put_stacks(table->end, rows, table->tables);
		break;
	case COLUMN_TIMES:
		table->end = put_times(table->end, rows, &table->time);
		break;
	case COLUMN_WEIGHTS:
		table->end =
			put_constants(table->end, rows, make_cell(rows.weight, table->weighs_time));
		break;
	case COLUMN_CPU_TIMES:
		table->end = put_constants(table->end, rows, make_cell(rows.cpu_time, false));
		break;
	}
	if (table->end >= table->text + TEXT_SIZE)
		flush_text(table);
}

/* A wait ends with an idle row, unless the next sample follows at once. */
static void add_wait(struct table *table, const struct sample_batch *batch, u32 index, u64 next)
{
	u64 time = batch->times[index], weight = batch->shared.values[WEIGHT];
	u64 span = min(batch->shared.span, next - time);
	bool is_idle_after = false;
	struct rows row = { 1, &batch->sites[index], &time, .are_idle_after = &is_idle_after };

	for (; span > table->slice; span -= table->slice, time += table->slice) {
		row.weight = (unsigned __int128)weight * table->slice / span;
		add_rows(table, row);
		weight -= row.weight;
	}
	is_idle_after = time + span < next;
	row.length = span;
	row.weight = weight;
	add_rows(table, row);
}

/* @next is the time of the sample after @batch, or NULL if there is none. */
static void add_batch(struct table *table, const struct sample_batch *batch, const u64 *next)
{
	u64 weight = batch->shared.values[WEIGHT];
	u64 ran = saturating_multiply(weight, table->cpu_nsec) / NSEC_PER_USEC;
	u64 longest_gap = ran ? 2 * ran + 1 : ~0ULL;
	u32 last = batch->count - 1;
	bool are_idle_after[BATCH_SIZE];

	if (batch->shared.span) {
		for (u32 i = 0; i < last; i++)
			add_wait(table, batch, i, batch->times[i + 1]);
		add_wait(table, batch, last, next ? *next : ~0ULL);
		return;
	}
	for (u32 i = 0; i < last; i++)
		are_idle_after[i] = batch->times[i + 1] - batch->times[i] > longest_gap;
	are_idle_after[last] = next && *next - batch->times[last] > longest_gap;
	add_rows(table, (struct rows){ batch->count, batch->sites, batch->times, are_idle_after,
				       .length = ran, .weight = weight, .cpu_time = ran });
}

static void run_pass(struct table *table, enum column column)
{
	struct sample_batch batches[2], *last = NULL, *next = batches;

	table->column = column;
	timeline_for_each_batch(next, table->samples) {
		if (last)
			add_batch(table, last, next->times);
		last = next;
		next = &batches[last == batches];
	}
	if (last)
		add_batch(table, last, NULL);
	flush_text(table);
}

static void put_column(struct table *table, const char *key, enum column column)
{
	json_open(table->json, key, '[');
	run_pass(table, column);
	json_close(table->json, ']');
}

void firefox_put_samples(struct json *json, struct firefox_tables *tables,
			 const struct track *track, u64 slice)
{
	const struct metadata *metadata = &tables->profile->metadata;
	struct table *table __free = xcalloc(1, sizeof(*table));

	table->json = json;
	table->tables = tables;
	table->samples = &track->samples;
	table->slice = slice;
	table->cpu_nsec =
		firefox_has_cpu_time(tables->profile) ? metadata_weight_nsec(metadata) : 0;
	table->weighs_time = weight_unit(metadata) == UNIT_MICROSECONDS;
	table->end = table->text;

	run_pass(table, COLUMN_NONE);
	json_open(json, "samples", '{');
	json_number(json, "length", table->nr_rows);
	put_column(table, "stack", COLUMN_STACKS);
	put_column(table, "timeDeltas", COLUMN_TIMES);
	json_string(json, "weightType", table->weighs_time ? "tracing-ms" : "samples");
	put_column(table, "weight", COLUMN_WEIGHTS);
	/* Without CPU times, the graph shows a thread as busy from its first sample to its last. */
	if (table->cpu_nsec)
		put_column(table, "threadCPUDelta", COLUMN_CPU_TIMES);
	json_close(json, '}');
}
