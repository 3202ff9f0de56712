// SPDX-License-Identifier: BSD-2-Clause
#include "symbolize/dwarf/outline.h"

#include "symbolize/demangle.h"
#include "symbolize/dwarf/ranges.h"
#include "symbolize/location.h"
#include "symbolize/unwind/table.h"

#define MAX_DIE_DEPTH (MAX_INLINE_DEPTH - 1) /* so that every chain of inlined calls fits */
#define MAX_NODES (1U << 24)
#define NR_SHORT_CODES 128 /* that fit into one byte */

/* A DIE that may become an entry. */
struct node {
	u32 offset;
	u32 parent; /* an index plus one, or 0 */
	u32 entry;  /* likewise, in the builder's entries */
};

/* What a DIE passes on to its children. */
struct level {
	u32 parent;   /* as in struct node */
	u32 function; /* the offset of the live function or inlined call that they are in, or 0 */
};

/* How skim() passes over a DIE. */
struct stride {
	u8 size; /* with its code; 0 if the DIE needs visit() */
	s8 depth_change;
	bool is_node;
	bool is_call;
};

struct builder {
	struct unit_outline *outline;
	struct dwarf_unit *unit;
	const struct abbrev_table *abbrevs;
	const struct code_filter *filter;
	struct budget *budget;
	struct stride strides[NR_SHORT_CODES]; /* by abbreviation code */
	VEC(struct node) nodes;
	VEC(struct entry)
	entries; /* in the order they were found; a parent is still as in a node */
};

/*
 * gold leaves each function of a discarded section at its offset in that section, which may be the
 * address of other code. The unwind table has only the functions that were kept.
 */
static bool is_discarded_function(const struct code_filter *filter, struct range range)
{
	const struct unwind_table *functions = filter->gold_functions;
	struct range kept;

	if (!functions || !functions->words || range.end > filter->discarded_size)
		return false;
	return !unwind_table_function_at(functions, range.start, &kept.start, &kept.end) ||
	       kept.start != range.start || kept.end != range.end;
}

/* Adds a copy of @span for each range of @die that the filter passes. Returns whether any did. */
static bool add_spans(struct builder *builder, const struct die *die, struct span span)
{
	struct range_reader ranges = ranges_of(builder->unit, die);
	struct range code = builder->filter->code, range;
	bool is_live = false;

	while (ranges_next(&ranges, &range)) {
		if (!is_live_code(code, range) ||
		    (!span.parent && is_discarded_function(builder->filter, range)))
			continue;
		span.from = range.start - code.start;
		span.to = range.end - code.start;
		if (builder->filter->only &&
		    !has_offset_in(builder->filter->only, span.from, span.to))
			continue;
		if (!budget_keep(builder->budget))
			break;
		vec_push(&builder->outline->scopes.spans, span);
		is_live = true;
	}
	return is_live;
}

/* A split unit's file is closed as soon as the unit has been read. */
static bool is_split(const struct dwarf_unit *unit)
{
	return unit->file != unit->binary;
}

static void set_link(struct entry *entry, const struct dwarf_unit *unit, const struct die *die)
{
	struct value link = die->values[AT_ABSTRACT_ORIGIN];

	if (!link.form)
		link = die->values[AT_SPECIFICATION];
	if (link.number > MAX_DWARF_SIZE)
		return;
	entry->link = link.number;
	switch (link.form) {
	case DW_FORM_ref1 ... DW_FORM_ref_udata:
		entry->link_kind = LINK_IN_UNIT;
		break;
	case DW_FORM_ref_addr:
		if (link.number - unit->offset < unit->size) {
			entry->link -= unit->offset;
			entry->link_kind = LINK_IN_UNIT;
		} else if (!is_split(unit)) {
			entry->link_kind = LINK_IN_FILE;
		}
		break;
	case DW_FORM_GNU_ref_alt:
	case DW_FORM_ref_sup4:
	case DW_FORM_ref_sup8:
		entry->link_kind = LINK_IN_SHARED;
		break;
	default:
		break;
	}
}

static const char *keep_string(struct builder *builder, struct value value)
{
	const char *string = dwarf_string(builder->unit, value, builder->unit->data);
	struct unit_outline *outline = builder->outline;
	size_t length;

	if (!string || (value.form != DW_FORM_string && !is_split(builder->unit)))
		return string;
	/* One byte more, so that the demangler still sees that a name is too long. */
	length = strnlen(string, MAX_MANGLED_SIZE + 1);
	outline->memory += length + 1;
	/* Many DIEs can share one long string, so a copy counts by its length. */
	builder->budget->items += length / sizeof(struct entry);
	vec_push(&outline->copies, xstrndup(string, length));
	return *vec_last(&outline->copies);
}

static void add_entry(struct builder *builder, struct node *node, u16 tag, const struct die *die)
{
	struct entry entry = {
		.offset = node->offset,
		.parent = node->parent,
		.call_file = die->values[AT_CALL_FILE].number,
		.call_line = die->values[AT_CALL_LINE].number,
		.tag = tag,
		.has_call_file = die->values[AT_CALL_FILE].form,
	};

	if (!budget_keep(builder->budget))
		return;
	entry.name = keep_string(builder, die->values[AT_NAME]);
	entry.linkage_name = keep_string(builder, die->values[AT_LINKAGE_NAME]);
	set_link(&entry, builder->unit, die);
	vec_push(&builder->entries, entry);
	node->entry = builder->entries.count;
}

static bool is_function(u16 tag)
{
	return tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine;
}

static bool may_name_function(u16 tag)
{
	return is_function(tag) || tag == DW_TAG_namespace || tag == DW_TAG_class_type ||
	       tag == DW_TAG_structure_type || tag == DW_TAG_union_type;
}

/* Consumes the attributes of the DIE at @offset. Returns what the DIE passes on. */
static struct level visit(struct builder *builder, struct cursor *data, const struct abbrev *abbrev,
			  u32 offset, struct level outer)
{
	bool is_call = abbrev->tag == DW_TAG_inlined_subroutine;
	struct span span = { .parent = is_call ? outer.function : 0, .child = offset };
	struct level inner = outer;
	struct die die;

	if (may_name_function(abbrev->tag)) {
		vec_push(&builder->nodes, (struct node){ offset, outer.parent, 0 });
		inner.function = 0;
		if (!is_call)
			inner.parent = builder->nodes.count;
	}
	if (!abbrev->has_code || !is_function(abbrev->tag) || !builder->filter ||
	    (is_call && !span.parent)) {
		die_skip(data, builder->abbrevs, abbrev);
		return inner;
	}
	die_read(data, builder->abbrevs, abbrev, &die);
	if (!data->error && add_spans(builder, &die, span)) {
		add_entry(builder, vec_last(&builder->nodes), abbrev->tag, &die);
		inner.function = offset;
	}
	return inner;
}

static void plan_strides(struct builder *builder)
{
	builder->strides[0] = (struct stride){ .size = 1, .depth_change = -1 };
	for (size_t i = 0; i < builder->abbrevs->abbrevs.count && i + 1 < NR_SHORT_CODES; i++) {
		const struct abbrev *abbrev = &builder->abbrevs->abbrevs.items[i];
		bool may_be_kept = abbrev->tag == DW_TAG_subprogram && abbrev->has_code;

		if (abbrev->code == i + 1 && abbrev->is_fixed && abbrev->size < UINT8_MAX &&
		    !may_be_kept)
			builder->strides[abbrev->code] =
				(struct stride){ 1 + abbrev->size, abbrev->has_children,
						 may_name_function(abbrev->tag),
						 abbrev->tag == DW_TAG_inlined_subroutine };
	}
}

/*
 * Does what visit() would for the DIEs of a fixed size that hold no wanted code, which are nearly
 * all. Their kinds follow no pattern, so it does not branch on them: it always writes a node and a
 * level, and these count only if the DIE has one. Returns the new depth.
 */
static u32 skim(struct builder *builder, struct cursor *data, struct level *levels, u32 depth)
{
	struct node *nodes = builder->nodes.items;
	size_t count = builder->nodes.count, room = min(builder->nodes.capacity, (size_t)MAX_NODES);
	const u8 *bytes = data->data;
	size_t at = data->position, end = data->end;

	while (depth && depth <= MAX_DIE_DEPTH && count < room && at + UINT8_MAX < end &&
	       bytes[at] < NR_SHORT_CODES) {
		const struct stride *stride = &builder->strides[bytes[at]];
		struct level level = levels[depth - 1];

		if (!stride->size || (level.function & -stride->is_call))
			break;
		nodes[count] = (struct node){ at, level.parent, 0 };
		count += stride->is_node;
		level.parent += (count - level.parent) & -(stride->is_node ^ stride->is_call);
		level.function &= stride->is_node - 1;
		levels[depth] = level;
		depth += stride->depth_change;
		at += stride->size;
	}
	builder->budget->steps += (at - data->position) / 8;
	builder->nodes.count = count;
	data->position = at;
	return depth;
}

/* Every DIE is passed in turn. DW_AT_sibling is not trusted, and could skip code in a class. */
static void walk(struct builder *builder)
{
	struct level levels[MAX_DIE_DEPTH + 1] = {};
	struct cursor data = builder->unit->data;
	u32 depth = builder->unit->has_children;

	plan_strides(builder);
	while ((depth = skim(builder, &data, levels, depth)) && cursor_left(&data)) {
		u32 offset = data.position;
		const struct abbrev *abbrev = die_begin(&data, builder->abbrevs);
		struct level inner;

		if (!abbrev) {
			depth--;
			continue;
		}
		if (builder->nodes.count == MAX_NODES)
			budget_exhaust(builder->budget);
		if (!budget_step(builder->budget, 1 + abbrev->count))
			return;
		if (depth > MAX_DIE_DEPTH) {
			damage_note(&builder->budget->damage, "its DWARF is nested too deeply");
			die_skip(&data, builder->abbrevs, abbrev);
			depth += abbrev->has_children;
			continue;
		}
		inner = visit(builder, &data, abbrev, offset, levels[depth - 1]);
		if (abbrev->has_children)
			levels[depth++] = inner;
	}
	if (data.error)
		budget_note_corrupt(builder->budget, "a unit", data.error);
}

/* Gives the node an entry, unless it has one. */
static void keep_node(struct builder *builder, struct node *node)
{
	struct cursor data = builder->unit->data;
	const struct abbrev *abbrev;
	struct die die;

	if (node->entry)
		return;
	cursor_seek(&data, node->offset);
	abbrev = die_begin(&data, builder->abbrevs);
	if (abbrev && budget_step(builder->budget, abbrev->count)) {
		die_read(&data, builder->abbrevs, abbrev, &die);
		add_entry(builder, node, abbrev->tag, &die);
	}
}

/* Keeps the parent of each entry and what it links to, and then theirs. */
static void keep_what_names_code(struct builder *builder)
{
	struct node *nodes = builder->nodes.items;

	for (size_t next = 0; next < builder->entries.count; next++) {
		struct entry entry = builder->entries.items[next];
		size_t at;

		if (entry.parent)
			keep_node(builder, &nodes[entry.parent - 1]);
		if (entry.link_kind != LINK_IN_UNIT)
			continue;
		at = partition_point(builder->nodes.count, i, nodes[i].offset < entry.link);
		if (at < builder->nodes.count && nodes[at].offset == entry.link)
			keep_node(builder, &nodes[at]);
	}
}

static void move_entries_in_order(struct builder *builder)
{
	vec_reserve(&builder->outline->entries, builder->entries.count);
	vec_for_each(node, &builder->nodes) {
		struct entry entry;

		if (!node->entry)
			continue;
		entry = builder->entries.items[node->entry - 1];
		entry.parent = entry.parent ? builder->nodes.items[entry.parent - 1].offset : 0;
		vec_push(&builder->outline->entries, entry);
	}
}

struct unit_outline *outline_read(struct dwarf_unit *unit, const struct code_filter *filter)
{
	struct unit_outline *outline = xcalloc(1, sizeof(*outline));
	struct builder builder = { .outline = outline,
				   .unit = unit,
				   .abbrevs = &unit->file->abbrevs,
				   .filter = filter,
				   .budget = unit->file->budget };

	outline->language = unit->root.values[AT_LANGUAGE].number;
	if (dwarf_unit_read_all(unit))
		walk(&builder);
	if (filter)
		keep_what_names_code(&builder);
	else
		vec_for_each(node, &builder.nodes)
			keep_node(&builder, node);
	move_entries_in_order(&builder);
	span_index_finish(&outline->scopes);
	outline->memory += sizeof(*outline) + span_index_memory(&outline->scopes) +
			   outline->entries.capacity * sizeof(struct entry) +
			   outline->copies.capacity * sizeof(char *);
	vec_deinit(&builder.nodes);
	vec_deinit(&builder.entries);
	return outline;
}

void outline_free(struct unit_outline *outline)
{
	if (!outline)
		return;
	vec_for_each(copy, &outline->copies)
		free(*copy);
	vec_deinit(&outline->copies);
	vec_deinit(&outline->scopes.spans);
	vec_deinit(&outline->entries);
	free(outline);
}

const struct entry *outline_find(const struct unit_outline *outline, u32 offset)
{
	const struct entry *entries = outline->entries.items;
	size_t at = partition_point(outline->entries.count, i, entries[i].offset < offset);

	return at < outline->entries.count && entries[at].offset == offset ? &entries[at] : NULL;
}
