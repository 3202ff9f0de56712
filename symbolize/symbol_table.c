// SPDX-License-Identifier: BSD-2-Clause
#include "symbolize/symbol_table.h"

#include "base/sort.h"
#include "symbolize/unwind/table.h"

/* Only this many bytes of two aliases are compared, so that long names cannot slow the sort. */
#define MAX_COMPARED 256

void symbol_table_add(struct symbol_table *table, u64 address, u64 size, u32 name,
		      enum symbol_scope scope)
{
	u32 start = address - table->code.start;

	if (range_holds(table->code, address, size))
		vec_push(&table->pending, (struct symbol){ start, start + size, name, scope });
}

static size_t leading_underscores(const char *name)
{
	size_t count = 0;

	while (count < MAX_COMPARED && name[count] == '_')
		count++;
	return count;
}

/* The plainest alias is the best known: read, rather than __read or __libc_read. */
static int by_plainness(const char *a, const char *b)
{
	return compare(leading_underscores(a), leading_underscores(b))		   ?:
		       compare(strnlen(a, MAX_COMPARED), strnlen(b, MAX_COMPARED)) ?:
		       strncmp(a, b, MAX_COMPARED);
}

/* A symbol sorts before the symbols nested in it, and before its less preferred aliases. */
static int by_address(const void *left, const void *right, void *context)
{
	const struct symbol *a = left, *b = right;
	const char *names = context;

	if (a->start != b->start)
		return compare(a->start, b->start);
	if (a->end != b->end)
		return compare(b->end, a->end);
	if (a->scope != b->scope)
		return compare(b->scope, a->scope);
	return by_plainness(names + a->name, names + b->name) ?: compare(a->name, b->name);
}

/*
 * Keeps the first of each set of aliases. A symbol without a size is an alias of any symbol that
 * starts at the same address.
 */
static void drop_aliases(struct symbol_table *table)
{
	struct symbol *symbols = table->pending.items;
	size_t kept = 1;

	for (size_t i = 1; i < table->pending.count; i++) {
		const struct symbol *last = &symbols[kept - 1], *symbol = &symbols[i];

		if (symbol->start != last->start ||
		    (symbol->end != last->end && symbol->end != symbol->start))
			symbols[kept++] = *symbol;
	}
	table->pending.count = kept;
}

/*
 * An inferred size also ends at the next symbol, because a whole PLT is one function in the unwind
 * table, but has a symbol for each stub.
 */
static void infer_sizes(struct symbol_table *table, const struct unwind_table *unwind)
{
	u64 start = 0, end = 0;

	vec_for_each(symbol, &table->pending) {
		u64 address = table->code.start + symbol->start;

		if (symbol->end != symbol->start || address < end ||
		    !unwind_table_function_at(unwind, address, &start, &end) || start != address)
			continue;
		symbol->end = end - table->code.start;
		if (symbol != vec_last(&table->pending))
			symbol->end = min(symbol->end, symbol[1].start);
	}
}

/* Sweeps the addresses in ascending order, with a stack of the symbols that have started. */
static void cut_into_ranges(struct symbol_table *table)
{
	VEC(const struct symbol *) open = {};

	vec_reserve(&table->ranges, table->pending.count);
	vec_for_each(symbol, &table->pending) {
		u32 limit = symbol == vec_last(&table->pending) ? ~0U : symbol[1].start;
		u32 from = symbol->start;

		vec_push(&open, symbol);
		while (open.count && from < limit) {
			const struct symbol *top = *vec_last(&open);
			u32 to = min(top->end, limit);

			if (from < to) {
				vec_push(&table->ranges,
					 (struct symbol_range){ from, to, top->start, top->name });
				from = to;
			}
			if (top->end <= from)
				open.count--;
		}
	}
	vec_deinit(&open);
}

void symbol_table_finish(struct symbol_table *table, const struct unwind_table *unwind)
{
	if (!table->pending.count) {
		symbol_table_deinit(table);
		return;
	}
	sort_by_key(table->pending.items, table->pending.count, sizeof(struct symbol), by_address,
		    table->names.items);
	drop_aliases(table);
	if (unwind)
		infer_sizes(table, unwind);
	cut_into_ranges(table);
	vec_deinit(&table->pending);
}

bool symbol_table_find(const struct symbol_table *table, u64 address, struct function *function)
{
	const struct symbol_range *ranges = table->ranges.items;
	u64 offset = address - table->code.start;
	size_t at = partition_point(table->ranges.count, i, ranges[i].to <= offset);

	if (at == table->ranges.count || ranges[at].from > offset)
		return false;
	function->name = table->names.items + ranges[at].name;
	function->start = table->code.start + ranges[at].start;
	return true;
}

void symbol_table_for_each(const struct symbol_table *table,
			   void (*visit)(const char *name, struct range range, void *context),
			   void *context)
{
	u64 base = table->code.start;

	vec_for_each(symbol, &table->pending)
		visit(table->names.items + symbol->name,
		      (struct range){ base + symbol->start, base + symbol->end }, context);
}

void symbol_table_deinit(struct symbol_table *table)
{
	vec_deinit(&table->names);
	vec_deinit(&table->pending);
	vec_deinit(&table->ranges);
}
