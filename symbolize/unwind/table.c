// SPDX-License-Identifier: BSD-2-Clause
#include "symbolize/unwind/table.h"

#include "base/vec.h"

static const u32 *table_rows(const struct unwind_table *table)
{
	return table->words + table->nr_pages + 1;
}

void unwind_table_deinit(struct unwind_table *table)
{
	free(table->words);
	*table = (struct unwind_table){};
}

size_t unwind_table_size(const struct unwind_table *table)
{
	return sizeof(u32) * (table->nr_pages + 1 + table->nr_rows) +
	       sizeof(struct unwind_rule) * table->nr_rules;
}

/* Finds the @row for @address. Returns false if there is none, or the row marks a gap. */
static bool find_row(const struct unwind_table *table, u64 address, size_t *row)
{
	u64 offset = address - table->base, page = offset >> UNWIND_PAGE_SHIFT;
	const u32 *pages = table->words, *rows;

	if (address < table->base || page >= table->nr_pages)
		return false;
	rows = table_rows(table) + pages[page];
	*row = partition_point(pages[page + 1] - pages[page], i,
			       unwind_row_address(rows[i]) <= offset % UNWIND_PAGE_SIZE);
	*row = pages[page] + *row - 1;
	return unwind_row_rule(table_rows(table)[*row]);
}

static u64 row_address(const struct unwind_table *table, size_t row)
{
	u64 page = partition_point(table->nr_pages, i, table->words[i + 1] <= row);

	return table->base + (page << UNWIND_PAGE_SHIFT) +
	       unwind_row_address(table_rows(table)[row]);
}

static const struct unwind_rule *rule_of(const struct unwind_table *table, size_t row)
{
	const struct unwind_rule *rules = (const void *)(table_rows(table) + table->nr_rows);

	return &rules[unwind_row_rule(table_rows(table)[row])];
}

const struct unwind_rule *unwind_table_rule_at(const struct unwind_table *table, u64 address)
{
	static const struct unwind_rule none;
	size_t row;

	return find_row(table, address, &row) ? rule_of(table, row) : &none;
}

bool unwind_table_function_at(const struct unwind_table *table, u64 address, u64 *start, u64 *end)
{
	size_t first, next;
	const u32 *rows;

	if (!find_row(table, address, &first) || rule_of(table, first)->kind == UNWIND_INFERRED)
		return false;
	rows = table_rows(table);
	next = first + 1;
	while (!(rows[first] & UNWIND_ROW_FUNCTION))
		first--;
	while (unwind_row_rule(rows[next]) && !(rows[next] & UNWIND_ROW_FUNCTION))
		next++;
	*start = row_address(table, first);
	*end = row_address(table, next);
	return true;
}
