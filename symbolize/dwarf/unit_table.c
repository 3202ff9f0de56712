// SPDX-License-Identifier: BSD-2-Clause
#include "symbolize/dwarf/unit_table.h"

#include "symbolize/dwarf/ranges.h"
#include "symbolize/dwarf/split.h"

static bool may_read(struct unit_table *table)
{
	if (table->budget.is_spent)
		return false;
	table->would_read |= table->must_not_read;
	return !table->must_not_read;
}

static bool open_list(struct unit_list *list, const struct debug_file *file, const void *image,
		      struct budget *budget)
{
	return elf_file_open(&list->elf, file->fd, image, file->stamp.size, &budget->damage) &&
	       dwarf_file_init(&list->file, &list->elf, image ? NULL : &file->stamp, "", budget);
}

static void open_files(struct unit_table *table)
{
	const struct dwarf_source *source = &table->source;

	table->is_open = true;
	if (open_list(&table->own, &source->file, source->image, &table->budget) &&
	    debug_file_find_shared(&table->shared_file, source->search, source->file.path,
				   &table->own.elf) &&
	    open_list(&table->shared, &table->shared_file, NULL, &table->budget))
		table->own.file.shared = &table->shared.file;
}

static void close_list(struct unit_list *list)
{
	vec_for_each(unit, &list->units) {
		if (!unit->contents)
			continue;
		outline_free(unit->contents->first_code);
		outline_free(unit->contents->code);
		outline_free(unit->contents->declarations);
		line_table_free(unit->contents->lines);
		free(unit->contents);
	}
	vec_deinit(&list->units);
	dwarf_file_deinit(&list->file);
	elf_file_close(&list->elf);
}

void unit_table_deinit(struct unit_table *table)
{
	close_list(&table->own);
	close_list(&table->shared);
	debug_file_deinit(&table->shared_file);
	vec_deinit(&table->index.spans);
	vec_deinit(&table->first_offsets);
}

static size_t outline_memory(const struct unit_outline *outline)
{
	return outline ? outline->memory : 0;
}

static size_t list_memory(const struct unit_list *list)
{
	size_t memory =
		dwarf_file_memory(&list->file) + list->units.capacity * sizeof(struct listed_unit);

	vec_for_each(unit, &list->units) {
		const struct unit_contents *contents = unit->contents;

		if (contents)
			memory += sizeof(*contents) + line_table_memory(contents->lines) +
				  outline_memory(contents->first_code) +
				  outline_memory(contents->code) +
				  outline_memory(contents->declarations);
	}
	return memory;
}

size_t unit_table_memory(const struct unit_table *table)
{
	return list_memory(&table->own) + list_memory(&table->shared) +
	       span_index_memory(&table->index) + table->first_offsets.capacity * sizeof(u32);
}

static void index_unit(struct unit_table *table, const struct dwarf_unit *unit)
{
	struct range_reader ranges = ranges_of(unit, &unit->root);
	struct range code = table->source.filter.code, range;

	while (ranges_next(&ranges, &range))
		if (is_live_code(code, range) && budget_keep(&table->budget))
			vec_push(&table->index.spans,
				 (struct span){ .child = table->own.units.count,
						.from = range.start - code.start,
						.to = range.end - code.start });
}

static bool list_next(struct unit_table *table, struct unit_list *list)
{
	struct dwarf_unit unit;
	bool is_valid;

	if (list->next >= list->file.sections[DWARF_INFO].end || !may_read(table))
		return false;
	is_valid = dwarf_unit_open(&unit, &list->file, list->next);
	vec_push(&list->units, (struct listed_unit){ .offset = list->next });
	list->next += unit.size ?: MAX_DWARF_SIZE;
	if (list->units.count == MAX_DWARF_UNITS)
		budget_exhaust(&table->budget);
	if (is_valid && list == &table->own) {
		vec_last(&list->units)->may_inline =
			list->file.abbrevs.has_inlined_calls || is_skeleton(&unit);
		index_unit(table, &unit);
	}
	return true;
}

bool unit_table_list_next(struct unit_table *table)
{
	if (!table->is_open && may_read(table))
		open_files(table);
	return list_next(table, &table->own);
}

static struct unit_contents *contents_of(struct listed_unit *unit)
{
	if (!unit->contents)
		unit->contents = xcalloc(1, sizeof(*unit->contents));
	return unit->contents;
}

static u64 discarded_size(const struct dwarf_unit *unit)
{
	struct range_reader ranges = ranges_of(unit, &unit->root);
	struct range range;
	u64 size = 0;

	while (ranges_next(&ranges, &range))
		if (!range.start)
			size = max(size, range.end);
	return size;
}

static struct unit_outline *read_code(struct unit_table *table, struct dwarf_unit *unit,
				      struct unit_contents *contents, const offset_list *only)
{
	const struct dwarf_source *source = &table->source;
	struct code_filter filter = source->filter;
	struct unit_outline *outline = NULL;

	filter.discarded_size = discarded_size(unit);
	filter.only = only;
	if (is_skeleton(unit)) {
		outline = split_unit_read(unit, &filter, source->search, source->path);
		contents->lacks_split_unit = !outline;
	}
	return outline ?: outline_read(unit, &filter);
}

/* Stands for a unit that can no longer be read, so that it is not tried again. */
static struct unit_outline *empty_outline(void)
{
	return xcalloc(1, sizeof(struct unit_outline));
}

const struct unit_contents *unit_table_read(struct unit_table *table, u32 index, u32 offset,
					    bool lines)
{
	struct listed_unit *listed = &table->own.units.items[index];
	struct unit_contents *contents = contents_of(listed);
	bool is_first =
		!contents->code && has_offset_in(&table->first_offsets, offset, offset + 1ULL);
	struct unit_outline **code = is_first ? &contents->first_code : &contents->code;
	struct dwarf_unit unit;

	lines &= !contents->has_read_lines;
	if (*code && !lines)
		return contents;
	if (!may_read(table))
		return NULL;
	contents->has_read_lines |= lines;
	if (dwarf_unit_open(&unit, &table->own.file, listed->offset)) {
		if (lines)
			contents->lines = line_table_read(&unit, table->source.filter.code);
		if (!*code)
			*code = read_code(table, &unit, contents,
					  is_first ? &table->first_offsets : NULL);
	}
	*code = *code ?: empty_outline();
	return contents;
}

static struct entry_ref find_entry(struct unit_table *table, struct unit_list *list, u32 offset)
{
	struct unit_contents *contents;
	struct listed_unit *listed;
	struct dwarf_unit unit;
	size_t after;

	while (offset >= list->next)
		if (!list_next(table, list))
			return (struct entry_ref){};
	after = partition_point(list->units.count, i, list->units.items[i].offset <= offset);
	listed = &list->units.items[after - 1];
	contents = contents_of(listed);
	if (!contents->declarations) {
		if (!may_read(table))
			return (struct entry_ref){};
		contents->declarations = dwarf_unit_open(&unit, &list->file, listed->offset) ?
						 outline_read(&unit, NULL) :
						 empty_outline();
		contents->declarations->is_shared = list == &table->shared;
	}
	return (struct entry_ref){ contents->declarations,
				   outline_find(contents->declarations, offset - listed->offset) };
}

struct entry_ref unit_table_follow(struct unit_table *table, struct entry_ref from)
{
	u32 link = from.entry->link;

	switch (from.entry->link_kind) {
	case LINK_IN_UNIT:
		return (struct entry_ref){ from.outline, outline_find(from.outline, link) };
	case LINK_IN_FILE:
		return find_entry(table, from.outline->is_shared ? &table->shared : &table->own,
				  link);
	case LINK_IN_SHARED:
		return find_entry(table, &table->shared, link);
	default:
		return (struct entry_ref){};
	}
}
