// SPDX-License-Identifier: BSD-2-Clause
/* A cell in a log is its site's place in the group as a byte, and its tick and weight in LEB128. */
#include "report/html/cells.h"

#define MAX_GROUP_SHIFT 8
#define MAX_TABLE_CELLS 32768 /* so that it fits in the cache */
#define WORD_BITS 64

/* The cells of one group, by site and tick. It is all zeroes between groups. */
struct table {
	u32 nr_words; /* of @used, for each site */
	u64 *used;    /* a bit for each cell */
	u64 *weights;
	u64 *steps; /* room for the columns of one site */
	u64 *sums;
	struct column_name names[3]; /* for the count of the cells, @steps and @sums */
};

void cells_init(struct cells *cells, u32 nr_sites, u32 nr_ticks)
{
	u32 shift = min(top_bit(MAX_TABLE_CELLS / nr_ticks), (u32)MAX_GROUP_SHIFT);

	*cells = (struct cells){ nr_sites, nr_ticks, shift, xcalloc(nr_sites, sizeof(*cells->open)),
				 xcalloc((nr_sites >> shift) + 1, sizeof(*cells->logs)) };
}

static void close_cell(struct cells *cells, u32 site)
{
	const struct open_cell *cell = &cells->open[site];
	byte_list *log = &cells->logs[site >> cells->group_shift];

	if (!cell->is_used)
		return;
	vec_push(log, site & ((1U << cells->group_shift) - 1));
	put_uleb128(log, cell->tick);
	put_uleb128(log, cell->weight);
}

void cells_add(struct cells *cells, u32 site, u32 tick, u64 weight)
{
	struct open_cell *cell = &cells->open[site];

	if (cell->tick == tick)
		weight += cell->weight;
	else
		close_cell(cells, site);
	*cell = (struct open_cell){ weight, tick, true };
}

static void sum_log(struct table *table, const byte_list *log)
{
	struct cursor bytes = cursor_over(log->items, log->count);

	while (cursor_left(&bytes)) {
		size_t index = (size_t)cursor_u8(&bytes) * table->nr_words * WORD_BITS;

		index += cursor_uleb128(&bytes);
		table->used[index / WORD_BITS] |= 1ULL << index % WORD_BITS;
		table->weights[index] += cursor_uleb128(&bytes);
	}
}

/* Moves the cells of the site at @place from the table to the columns. */
static void take_site(struct table *table, size_t place, struct columns *columns)
{
	u64 *used = table->used + place * table->nr_words;
	u64 *weights = table->weights + place * table->nr_words * WORD_BITS;
	u32 count = 0, last = 0;

	for (u32 word = 0; word < table->nr_words; word++) {
		for (; used[word]; used[word] &= used[word] - 1) {
			u32 tick = word * WORD_BITS + __builtin_ctzll(used[word]);

			table->steps[count] = tick - last;
			table->sums[count++] = weights[tick];
			weights[tick] = 0;
			last = tick;
		}
	}
	column_add_number(columns, table->names[0].text, count);
	column_add_numbers(columns, table->names[1].text, table->steps, count);
	column_add_numbers(columns, table->names[2].text, table->sums, count);
}

void cells_finish(struct cells *cells, struct columns *columns, u32 value)
{
	u32 nr_words = cells->nr_ticks / WORD_BITS + 1, group_size = 1U << cells->group_shift;
	size_t size = (size_t)group_size * nr_words;
	u64 *used __free = xcalloc(size, sizeof(u64));
	u64 *weights __free = xcalloc(size * WORD_BITS, sizeof(u64));
	u64 *room __free = xcalloc(cells->nr_ticks, 2 * sizeof(u64));
	struct table table = { nr_words,
			       used,
			       weights,
			       room,
			       room + cells->nr_ticks,
			       { numbered_column("site.cells", value),
				 numbered_column("cell.step", value),
				 numbered_column("cell.weight", value) } };

	for (u32 first = 0; first < cells->nr_sites; first += group_size) {
		u32 end = min(first + group_size, cells->nr_sites);
		byte_list *log = &cells->logs[first >> cells->group_shift];

		for (u32 site = first; site < end; site++)
			close_cell(cells, site);
		sum_log(&table, log);
		vec_deinit(log);
		for (u32 site = first; site < end; site++)
			take_site(&table, site - first, columns);
	}
	free(cells->open);
	free(cells->logs);
}
