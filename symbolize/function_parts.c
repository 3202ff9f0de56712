// SPDX-License-Identifier: BSD-2-Clause
#include "symbolize/function_parts.h"

#include "base/text.h"
#include "frame.h"
#include "symbolize/unwind_table.h"

#define MAX_PARTS 64
#define MAX_PART_SIZE (16 * MiB) /* that is searched for jumps */

struct search {
	struct binary *binary;
	const struct unwind_table *table; /* may be NULL */
	range_list parts;
	u64 address;
	char *name;
};

static bool is_known(const struct search *search, u64 address)
{
	vec_for_each(part, &search->parts)
		if (address - part->start < part->end - part->start)
			return true;
	return false;
}

static void add_part(struct search *search, struct range part)
{
	if (part.start < part.end && search->parts.count < MAX_PARTS &&
	    !is_known(search, part.start))
		vec_push(&search->parts, part);
}

static bool add_by_table(struct search *search, u64 address)
{
	struct range part;

	if (!search->table ||
	    !unwind_table_function_at(search->table, address, &part.start, &part.end))
		return false;
	add_part(search, part);
	return true;
}

static void find_name(const char *name, struct range range, void *context)
{
	struct search *search = context;

	if (search->name || search->address < range.start ||
	    search->address >= max(range.end, range.start + 1))
		return;
	search->name = xstrdup(name);
	add_part(search, range);
}

static void find_named_parts(const char *name, struct range range, void *context)
{
	struct search *search = context;
	const char *suffix = has_prefix(name, search->name) ? name + strlen(search->name) : "";

	if (has_prefix(suffix, ".cold") || has_prefix(suffix, ".warm"))
		add_part(search, range);
}

static bool has_frame(const struct unwind_table *table, u64 address)
{
	return memcmp(unwind_table_rule_at(table, address), &ARCH_RULE_NO_FRAME,
		      sizeof(struct unwind_rule));
}

/* A tail call leaves with no frame. A jump that takes its frame along stays in its function. */
static bool keeps_frame(const struct unwind_table *table, u64 from, u64 to)
{
	const struct unwind_rule *rule = unwind_table_rule_at(table, from);

	return rule->kind != UNWIND_NONE && rule == unwind_table_rule_at(table, to) &&
	       has_frame(table, from);
}

/* Code that can be called starts with none. */
static bool starts_with_frame(const struct unwind_table *table, u64 address)
{
	u64 start, end;

	return unwind_table_function_at(table, address, &start, &end) && has_frame(table, start);
}

/* Bytes that only look like a jump hardly ever lead to code with the very same frame. */
static void follow_jumps(struct search *search, struct range part)
{
	size_t size = min(part.end - part.start, MAX_PART_SIZE);
	u8 *bytes __free = xcalloc(size + sizeof(u64), 1);

	if (!binary_read_code(search->binary, part.start, bytes, size))
		return;
	for (size_t i = 0; i < size; i += ARCH_INSN_ALIGNMENT) {
		u64 code, target;

		memcpy(&code, bytes + i, sizeof(code));
		target = arch_jump_target(code, part.start + i);
		if (target && !is_known(search, target) &&
		    keeps_frame(search->table, part.start + i, target) &&
		    starts_with_frame(search->table, target))
			add_by_table(search, target);
	}
}

void find_function_parts(struct binary *binary, u64 address, range_list *parts)
{
	struct search search = { binary, binary_unwind_table(binary), .address = address };

	add_by_table(&search, address);
	binary_for_each_symbol(binary, find_name, &search);
	if (search.name)
		binary_for_each_symbol(binary, find_named_parts, &search);
	for (size_t i = 0; search.table && i < search.parts.count; i++)
		follow_jumps(&search, search.parts.items[i]);

	vec_append(parts, search.parts.items, search.parts.count);
	vec_deinit(&search.parts);
	free(search.name);
}
