// SPDX-License-Identifier: BSD-2-Clause
#include "symbolize/unwind/builder.h"

enum {
	RULE_NONE,
	RULE_UNSUPPORTED
};

/*
 * Rules beyond UNWIND_MAX_RULES cannot be used, but are still interned up to this limit, because
 * interning is also how the earlier, usable rules are looked up.
 */
#define MAX_INTERNED_RULES (32 * UNWIND_MAX_RULES)

static u32 rule_number(struct unwind_builder *builder, const struct unwind_rule *rule)
{
	if (builder->rules.count < MAX_INTERNED_RULES && builder->rows.count < UNWIND_MAX_ROWS) {
		u32 number = intern(&builder->rules, rule, sizeof(*rule));

		if (number < UNWIND_MAX_RULES)
			return number;
	}
	builder->overflowed = true;
	return RULE_UNSUPPORTED;
}

void unwind_builder_init(struct unwind_builder *builder)
{
	*builder = (struct unwind_builder){};
	rule_number(builder, &(struct unwind_rule){ .kind = UNWIND_NONE });
	rule_number(builder, &(struct unwind_rule){ .kind = UNWIND_UNSUPPORTED });
}

static void push_row(struct unwind_builder *builder, u64 address, u32 bits)
{
	u64 offset = address - builder->base;

	while (builder->pages.count <= offset >> UNWIND_PAGE_SHIFT)
		vec_push(&builder->pages, builder->rows.count);
	vec_push(&builder->rows, unwind_row(offset, bits));
}

void unwind_builder_begin(struct unwind_builder *builder, struct range function)
{
	if (!builder->rows.count)
		builder->base = function.start;
	else if (builder->function.end < function.start)
		push_row(builder, builder->function.end, RULE_NONE);
	builder->function = function;
	builder->first_row = builder->rows.count;
	push_row(builder, function.start, UNWIND_ROW_FUNCTION | RULE_UNSUPPORTED);
	builder->first_page = builder->pages.count;
}

static void set_last_rule(struct unwind_builder *builder, u32 number)
{
	u32 *row = vec_last(&builder->rows);

	*row = *row - unwind_row_rule(*row) + number;
}

void unwind_builder_add(struct unwind_builder *builder, struct range range,
			const struct unwind_rule *rule)
{
	u64 start = max(range.start, builder->function.start);
	u32 number;

	if (start >= range.end || start >= builder->function.end)
		return;
	number = rule_number(builder, rule);
	if (start == builder->function.start)
		set_last_rule(builder, number);
	else if (number != unwind_row_rule(*vec_last(&builder->rows)))
		push_row(builder, start, number);
}

void unwind_builder_abandon(struct unwind_builder *builder)
{
	builder->rows.count = builder->first_row + 1;
	builder->pages.count = builder->first_page;
	set_last_rule(builder, RULE_UNSUPPORTED);
}

/* The rows are most of the table, so their array grows into the table and is never held twice. */
static void pack(struct unwind_builder *builder, struct unwind_table *table)
{
	size_t pages = builder->pages.count + 1, rows = builder->rows.count;
	u32 *words;

	table->base = builder->base;
	table->nr_pages = builder->pages.count;
	table->nr_rows = rows;
	table->nr_rules = min(builder->rules.count, UNWIND_MAX_RULES);
	vec_push(&builder->pages, rows);

	words = xreallocarray(builder->rows.items, unwind_table_size(table), 1);
	builder->rows.items = NULL;
	memmove(words + pages, words, rows * sizeof(*words));
	memcpy(words, builder->pages.items, pages * sizeof(*words));
	memcpy(words + pages + rows, builder->rules.items,
	       table->nr_rules * sizeof(struct unwind_rule));
	table->words = words;
}

bool unwind_builder_finish(struct unwind_builder *builder, struct unwind_table *table)
{
	*table = (struct unwind_table){};
	if (builder->rows.count) {
		push_row(builder, builder->function.end, RULE_NONE);
		pack(builder, table);
	}
	vec_deinit(&builder->pages);
	vec_deinit(&builder->rows);
	intern_table_deinit(&builder->rules);
	return table->words;
}
