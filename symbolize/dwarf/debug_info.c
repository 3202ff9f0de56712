// SPDX-License-Identifier: BSD-2-Clause
#include "symbolize/dwarf/debug_info.h"

#include <dwarf.h>

#include "base/clock.h"
#include "base/u64map.h"
#include "symbolize/dwarf/discarded_lines.h"
#include "symbolize/dwarf/name.h"
#include "symbolize/dwarf/source_path.h"
#include "symbolize/dwarf/span_index.h"
#include "symbolize/dwarf/split.h"
#include "symbolize/elf/debug_file.h"
#include "symbolize/unwind/table.h"

#define MAX_DIE_DEPTH (MAX_INLINE_DEPTH - 1) /* so that every chain of inlined calls fits */
#define MAX_UNITS (1U << 18)
#define MAX_SPANS (1U << 24)
/* DIEs can share an abbreviation or a range list of any length, so size does not bound time. */
#define MAX_CPU_TIME (30 * NSEC_PER_SEC)
#define STEPS_PER_CLOCK_READ 256

/* libdw does not report its allocations. These estimates were measured with elfutils 0.188. */
#define LIBDW_BYTES_PER_UNIT 1650
#define LIBDW_BYTES_PER_INDEXED_UNIT 1000
#define LIBDW_BYTES_PER_LINE 48
#define LIBDW_BYTES_PER_FILE 96

struct unit {
	Dwarf_Die die;
	struct split_unit *split;
	/*
	 * Functions and inlined calls, each identified by the offset of its DIE. A function has the
	 * parent 0, and a call's parent is the function or call that it is inlined into.
	 */
	struct span_index scopes;
	u64 discarded_size; /* size of the largest code section that the linker dropped */
	bool indexed, has_lines;
};

struct debug_info {
	struct debug_info_source source;
	struct dwarf_image image, shared;
	VEC(struct unit) units;
	struct span_index unit_index; /* a child is an index into @units, plus one */
	struct u64map names;	      /* by the address of the declaration's DIE */
	VEC(char *) paths;	      /* the source paths of the last location */
	size_t memory;
	u64 room; /* bytes left of MAX_DWARF_SIZE */
	u32 nr_spans;
	u64 steps, cpu_time, clock;
	struct damage *damage; /* of the current call */
};

static void note_libdw_error(struct debug_info *info)
{
	damage_note(info->damage, "its DWARF is corrupt: %s", dwarf_errmsg(-1));
}

static void begin_work(struct debug_info *info, struct damage *damage)
{
	info->damage = damage;
	info->clock = clock_ns(CLOCK_THREAD_CPUTIME_ID);
}

static void charge_time(struct debug_info *info)
{
	u64 now = clock_ns(CLOCK_THREAD_CPUTIME_ID);

	info->cpu_time += now - info->clock;
	info->clock = now;
}

static bool within_limits(struct debug_info *info)
{
	if (++info->steps % STEPS_PER_CLOCK_READ == 0)
		charge_time(info);
	if (info->cpu_time < MAX_CPU_TIME && info->nr_spans < MAX_SPANS &&
	    info->units.count < MAX_UNITS)
		return true;
	damage_note(info->damage,
		    "its DWARF exceeds a limit on size or time, and the rest is skipped");
	return false;
}

/*
 * gold leaves each function of a discarded section at its offset in that section, which may be the
 * address of other code. The unwind table has only the functions that were kept.
 */
static bool is_discarded_function(const struct debug_info *info, const struct unit *unit,
				  struct range range)
{
	const struct unwind_table *functions = info->source.gold_functions;
	struct range kept;

	if (!functions || !functions->words || range.end > unit->discarded_size)
		return false;
	return !unwind_table_function_at(functions, range.start, &kept.start, &kept.end) ||
	       kept.start != range.start || kept.end != range.end;
}

/*
 * Adds a copy of @span for each address range of @die that is live code, and returns whether there
 * was any. @die is the root of @unit, or a DIE within it.
 */
static bool add_spans(struct debug_info *info, struct unit *unit, Dwarf_Die *die, struct span span)
{
	bool is_unit = die == &unit->die;
	struct span_index *index = is_unit ? &info->unit_index : &unit->scopes;
	const struct split_unit *split = unit->split;
	struct range code = info->source.code;
	size_t before = index->spans.count;
	Dwarf_Addr base = 0, start, end;
	ptrdiff_t next = 0;

	while (within_limits(info)) {
		next = split ? split_unit_ranges(split, die, next, &base, &start, &end) :
			       dwarf_ranges(die, next, &base, &start, &end);
		if (next <= 0)
			break;
		if (is_unit && !start)
			unit->discarded_size = max(unit->discarded_size, (u64)end);
		if (start >= end || !is_live_code(code, start, end - start))
			continue;
		if (!is_unit && !span.parent &&
		    is_discarded_function(info, unit, (struct range){ start, end }))
			continue;
		span.from = start - code.start;
		span.to = end - code.start;
		vec_push(&index->spans, span);
		info->nr_spans++;
	}
	if (next < 0)
		note_libdw_error(info);
	return index->spans.count > before;
}

static void finish_index(struct debug_info *info, struct span_index *index)
{
	span_index_finish(index);
	info->memory += index->spans.capacity * sizeof(struct span);
}

static void list_units(struct debug_info *info)
{
	Dwarf_CU *cu = NULL;
	Dwarf_Die die;
	int result = 0;

	while (within_limits(info) &&
	       !(result = dwarf_get_units(info->image.dwarf, cu, &cu, NULL, NULL, &die, NULL))) {
		struct unit unit = { .die = die };

		/* The DIE is zeroed if the unit's version or type is unknown. */
		if (die.addr)
			add_spans(info, &unit, &unit.die,
				  (struct span){ .child = info->units.count + 1 });
		vec_push(&info->units, unit);
	}
	if (result < 0)
		note_libdw_error(info);
	finish_index(info, &info->unit_index);
	info->memory += info->units.count * LIBDW_BYTES_PER_UNIT +
			info->units.capacity * sizeof(struct unit);
}

struct walk {
	struct debug_info *info;
	struct unit *unit;
	const void *last; /* the last DIE seen, so that a crafted DW_AT_sibling cannot loop */
};

/*
 * Indexes @die. Returns whether its children may have code, and sets *@function to the function or
 * inlined call that encloses them.
 */
static bool visit(struct walk *walk, Dwarf_Die *die, u32 *function)
{
	struct span span = { .parent = *function, .child = dwarf_dieoffset(die) };
	struct unit *unit = walk->unit;

	switch (dwarf_tag(die)) {
	case DW_TAG_subprogram:
		/* A function without code can still hold a class whose methods have code. */
		span.parent = 0;
		*function = add_spans(walk->info, unit, die, span) ? span.child : 0;
		return true;
	case DW_TAG_inlined_subroutine:
		*function = span.child;
		return span.parent && add_spans(walk->info, unit, die, span);
	case DW_TAG_lexical_block:
	case DW_TAG_try_block:
	case DW_TAG_catch_block:
	case DW_TAG_namespace:
	case DW_TAG_module:
	case DW_TAG_class_type:
	case DW_TAG_structure_type:
	case DW_TAG_union_type:
	case DW_TAG_enumeration_type:
		return true;
	default:
		return false;
	}
}

/* NOLINTNEXTLINE(misc-no-recursion): MAX_DIE_DEPTH bounds it. */
static void walk_children(struct walk *walk, Dwarf_Die *parent, u32 function, int depth)
{
	Dwarf_Die die;
	int result = dwarf_child(parent, &die);

	for (; !result && within_limits(walk->info); result = dwarf_siblingof(&die, &die)) {
		u32 inner = function;

		if (die.addr <= walk->last || depth == MAX_DIE_DEPTH) {
			damage_note(walk->info->damage,
				    "its DWARF has a loop or is nested too deeply");
			return;
		}
		walk->last = die.addr;
		if (visit(walk, &die, &inner))
			walk_children(walk, &die, inner, depth + 1);
	}
	if (result < 0)
		note_libdw_error(walk->info);
}

static void count_image(struct debug_info *info, const struct dwarf_image *image)
{
	info->memory += image->size;
	info->room -= min(info->room, (u64)image->size);
}

static Dwarf_Die *root_of(struct unit *unit)
{
	return unit->split ? &unit->split->die : &unit->die;
}

static void index_unit(struct debug_info *info, struct unit *unit)
{
	const char *split_name = split_unit_name(&unit->die);
	struct walk walk = { info, unit, NULL };

	unit->indexed = true;
	if (split_name) {
		unit->split = split_unit_open(&unit->die, &info->image, info->source.search,
					      info->source.path, info->room);
		if (unit->split)
			count_image(info, &unit->split->image);
		else
			damage_note(info->damage,
				    "part of its DWARF is in %.256s, which is missing or unusable",
				    split_name);
	}
	walk_children(&walk, root_of(unit), 0, 0);
	finish_index(info, &unit->scopes);
	info->memory += LIBDW_BYTES_PER_INDEXED_UNIT;
}

static bool has_scopes(struct unit *unit)
{
	int language = dwarf_srclang(root_of(unit));

	return language != DW_LANG_C89 && language != DW_LANG_C && language != DW_LANG_C99 &&
	       language != DW_LANG_C11;
}

static const char *name_of(struct debug_info *info, struct unit *unit, Dwarf_Die *die)
{
	u64 key = (uintptr_t)dwarf_declaration_of(*die).addr;
	char *name = u64map_get_pointer(&info->names, key);

	if (name)
		return name;
	name = dwarf_function_name(die, has_scopes(unit), info->source.demangler);
	if (name) {
		u64map_insert(&info->names, key)->pointer = name;
		info->memory += strlen(name) + 1;
	}
	return name;
}

static void set_source_line(struct debug_info *info, struct unit *unit, struct source_frame *frame,
			    const char *file, u32 line)
{
	Dwarf_Attribute attribute;
	const char *build_dir;

	if (!file)
		return;
	build_dir = dwarf_formstring(dwarf_attr(&unit->die, DW_AT_comp_dir, &attribute)) ?: "";
	vec_push(&info->paths, source_path(build_dir, file));
	frame->file = *vec_last(&info->paths);
	frame->short_file = short_source_path(build_dir, frame->file);
	frame->line = line;
}

/* Makes libdw read and cache the unit's line table. Returns the table's files, or NULL. */
static Dwarf_Files *read_lines(struct debug_info *info, struct unit *unit)
{
	size_t nr_lines, nr_files;
	Dwarf_Attribute table;
	Dwarf_Lines *lines;
	Dwarf_Files *files;
	Dwarf_Word offset;

	if (!dwarf_attr(&unit->die, DW_AT_stmt_list, &table))
		return NULL;
	if (!unit->has_lines && !dwarf_formudata(&table, &offset))
		erase_discarded_lines(info->image.sections[DWARF_LINE], offset, info->source.code);
	if (dwarf_getsrclines(&unit->die, &lines, &nr_lines) ||
	    dwarf_getsrcfiles(&unit->die, &files, &nr_files)) {
		note_libdw_error(info);
		return NULL;
	}
	if (!unit->has_lines)
		info->memory += nr_lines * LIBDW_BYTES_PER_LINE + nr_files * LIBDW_BYTES_PER_FILE;
	unit->has_lines = true;
	return files;
}

static void set_call_line(struct debug_info *info, struct unit *unit, struct source_frame *caller,
			  Dwarf_Files *files, Dwarf_Die *call)
{
	Dwarf_Attribute attribute;
	Dwarf_Word file, line = 0;

	if (dwarf_formudata(dwarf_attr(call, DW_AT_call_file, &attribute), &file))
		return;
	dwarf_formudata(dwarf_attr(call, DW_AT_call_line, &attribute), &line);
	set_source_line(info, unit, caller, dwarf_filesrc(files, file, NULL, NULL), line);
}

static void set_address_line(struct debug_info *info, struct unit *unit, struct source_frame *frame,
			     u64 address)
{
	Dwarf_Line *row = dwarf_getsrc_die(&unit->die, address);
	int line;

	if (row && !dwarf_lineno(row, &line))
		set_source_line(info, unit, frame, dwarf_linesrc(row, NULL, NULL), line);
}

static void locate_in_unit(struct debug_info *info, struct unit *unit, u64 address, bool lines,
			   struct location *location)
{
	Dwarf *dwarf = unit->split ? unit->split->image.dwarf : info->image.dwarf;
	Dwarf_Files *files = lines ? read_lines(info, unit) : NULL;
	struct source_frame *frame = location->frames;
	u32 offset = address - info->source.code.start;
	u32 scope = span_index_find(&unit->scopes, 0, offset);
	Dwarf_Die die;

	if (scope && !frame->name && dwarf_offdie(dwarf, scope, &die))
		frame->name = name_of(info, unit, &die);
	while (scope && (scope = span_index_find(&unit->scopes, scope, offset))) {
		const char *name;

		if (!dwarf_offdie(dwarf, scope, &die))
			return;
		if (files)
			set_call_line(info, unit, frame, files, &die);
		/* A truncated inline chain is still correct, and ends at the line of a call. */
		if (location->count == MAX_INLINE_DEPTH || !(name = name_of(info, unit, &die)))
			return;
		*++frame = (struct source_frame){ .name = name };
		location->count++;
	}
	/*
	 * If the .dwo file is missing, so are the inlined calls, and the line could belong to a
	 * function that is not shown.
	 */
	if (files && (unit->split || !split_unit_name(&unit->die)))
		set_address_line(info, unit, frame, address);
}

static void free_paths(struct debug_info *info)
{
	while (info->paths.count)
		free(info->paths.items[--info->paths.count]);
}

void debug_info_locate(struct debug_info *info, u64 address, bool lines, struct location *location,
		       struct damage *damage)
{
	struct unit *unit;
	u32 number;

	free_paths(info);
	if (!range_holds(info->source.code, address, 1))
		return;
	number = span_index_find(&info->unit_index, 0, address - info->source.code.start);
	if (!number)
		return;
	unit = &info->units.items[number - 1];
	begin_work(info, damage);
	if (!unit->indexed && within_limits(info))
		index_unit(info, unit);
	if (within_limits(info))
		locate_in_unit(info, unit, address, lines, location);
	charge_time(info);
}

static void read_shared(struct debug_info *info, struct elf_file *file, const char *path)
{
	struct debug_file found = {};
	struct elf_file shared = {};

	if (debug_file_find_shared(&found, info->source.search, path, file) &&
	    debug_file_open(&found, &shared, file->damage) &&
	    dwarf_image_read(&info->shared, &shared, DWARF_WITHOUT_LINES, info->room) &&
	    !debug_file_changed(&found) && dwarf_image_begin(&info->shared))
		dwarf_setalt(info->image.dwarf, info->shared.dwarf);
	count_image(info, &info->shared);
	elf_file_close(&shared);
	debug_file_deinit(&found);
}

struct debug_info *debug_info_read(struct elf_file *file, const char *path,
				   struct debug_info_source source)
{
	struct debug_info *info = xmalloc(sizeof(*info));

	*info = (struct debug_info){ .source = source, .room = MAX_DWARF_SIZE };
	if (!dwarf_image_read(&info->image, file,
			      source.lines ? DWARF_WITH_LINES : DWARF_WITHOUT_LINES, info->room) ||
	    !dwarf_image_begin(&info->image)) {
		debug_info_free(info);
		return NULL;
	}
	count_image(info, &info->image);
	read_shared(info, file, path);
	begin_work(info, file->damage);
	list_units(info);
	return info;
}

void debug_info_free(struct debug_info *info)
{
	if (!info)
		return;
	vec_for_each(unit, &info->units) {
		split_unit_close(unit->split);
		vec_deinit(&unit->scopes.spans);
	}
	vec_deinit(&info->units);
	vec_deinit(&info->unit_index.spans);
	u64map_for_each(slot, &info->names)
		free(slot->pointer);
	u64map_deinit(&info->names);
	free_paths(info);
	vec_deinit(&info->paths);
	dwarf_image_deinit(&info->image);
	dwarf_image_deinit(&info->shared);
	free(info);
}

size_t debug_info_memory(const struct debug_info *info)
{
	return info ? info->memory + info->names.capacity * sizeof(struct u64map_slot) : 0;
}
