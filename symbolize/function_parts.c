// SPDX-License-Identifier: BSD-2-Clause
#include "symbolize/function_parts.h"

#include "base/text.h"
#include "frame.h"
#include "symbolize/unwind/table.h"

#define MAX_PARTS 64
#define MAX_SEARCHED (64 * MiB) /* bytes of code, for the jumps of one function */

struct search {
	struct binary *binary;
	const struct unwind_table *table; /* may be NULL */
	range_list parts;
	u64 address;
	const char *name;
	u64 budget;
};

static bool is_known(const struct search *search, u64 address)
{
	vec_for_each(part, &search->parts)
		if (range_holds(*part, address, 1))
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
	search->name = name;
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

/*
 * Returns whether a jump keeps its stack frame. Such a jump stays within its function, because a
 * tail call pops the frame first.
 */
static bool keeps_frame(const struct unwind_table *table, u64 from, u64 to)
{
	const struct unwind_rule *rule = unwind_table_rule_at(table, from);

	return rule->kind != UNWIND_NONE && rule->kind != UNWIND_INFERRED &&
	       rule == unwind_table_rule_at(table, to) && has_frame(table, from);
}

/* A callable function starts without a frame, so code that starts with a frame is a cold part. */
static bool starts_with_frame(const struct unwind_table *table, u64 address)
{
	u64 start, end;

	return unwind_table_function_at(table, address, &start, &end) && has_frame(table, start);
}

/* An iterator over the jumps out of one part. */
struct jumps {
	struct range part;
	u8 *bytes; /* to be freed */
	size_t size;
	size_t at;
};

static struct jumps read_jumps(struct search *search, struct range part)
{
	struct jumps jumps = { part, .size = min(part.end - part.start, search->budget) };

	search->budget -= jumps.size;
	jumps.bytes = xcalloc(jumps.size + sizeof(u64), 1);
	if (!binary_read_address(search->binary, part.start, jumps.bytes, jumps.size))
		jumps.size = 0;
	return jumps;
}

/*
 * Returns the target of the next jump out of the part that keeps its frame, or 0. Every possible
 * instruction offset is tried. Bytes that only look like a jump seldom lead to code with exactly
 * the same unwind rule.
 */
static u64 next_jump(const struct search *search, struct jumps *jumps)
{
	while (jumps->at < jumps->size) {
		u64 from = jumps->part.start + jumps->at, code, to;

		memcpy(&code, jumps->bytes + jumps->at, sizeof(code));
		jumps->at += ARCH_INSN_ALIGNMENT;
		to = arch_jump_target(code, from);
		if (to && (to < jumps->part.start || to >= jumps->part.end) &&
		    keeps_frame(search->table, from, to))
			return to;
	}
	return 0;
}

/* Returns whether the part that holds @address jumps into a known part. */
static bool jumps_back(struct search *search, u64 address)
{
	struct jumps jumps;
	struct range part;
	u64 to;

	if (!unwind_table_function_at(search->table, address, &part.start, &part.end))
		return false;
	jumps = read_jumps(search, part);
	do
		to = next_jump(search, &jumps);
	while (to && !is_known(search, to));
	free(jumps.bytes);
	return to;
}

/*
 * Adds the parts that @part jumps to. A cold part is recognised by starting with a frame. The main
 * part starts without one, so it is accepted only if it also jumps back.
 */
static void follow_jumps(struct search *search, struct range part)
{
	struct jumps jumps = read_jumps(search, part);

	for (u64 to; (to = next_jump(search, &jumps));)
		if (!is_known(search, to) &&
		    (starts_with_frame(search->table, to) || jumps_back(search, to)))
			add_by_table(search, to);
	free(jumps.bytes);
}

void find_function_parts(struct binary *binary, const struct symbol_table *symbols, u64 address,
			 range_list *parts)
{
	struct search search = { binary, binary_unwind_table(binary), .address = address,
				 .budget = MAX_SEARCHED };

	add_by_table(&search, address);
	symbol_table_for_each(symbols, find_name, &search);
	if (search.name)
		symbol_table_for_each(symbols, find_named_parts, &search);
	for (size_t i = 0; search.table && i < search.parts.count; i++)
		follow_jumps(&search, search.parts.items[i]);

	vec_append(parts, search.parts.items, search.parts.count);
	vec_deinit(&search.parts);
}
