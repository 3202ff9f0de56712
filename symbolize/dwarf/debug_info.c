// SPDX-License-Identifier: BSD-2-Clause
#include "symbolize/dwarf/debug_info.h"

#include <pthread.h>

#include "base/u64map.h"
#include "symbolize/dwarf/name.h"

#define LARGE_FILE_SIZE (32 * MiB)

struct debug_info {
	pthread_mutex_t lock;
	struct unit_table units;
	struct demangler demangler;
	struct u64map names; /* by the address of the declaration's entry */
	size_t names_size;
	size_t nr_sorted; /* how many spans the index of units had when it was last finished */
};

/* A query that is being prefetched. */
struct task {
	struct debug_query query;
	u32 unit; /* an index plus one, or 0 while no listed unit covers the address */
};

struct debug_info *debug_info_new(const struct dwarf_source *source)
{
	struct debug_info *info = xcalloc(1, sizeof(*info));

	pthread_mutex_init(&info->lock, NULL);
	info->units.source = *source;
	return info;
}

void debug_info_free(struct debug_info *info)
{
	if (!info)
		return;
	u64map_for_each(slot, &info->names)
		free(slot->pointer);
	u64map_deinit(&info->names);
	unit_table_deinit(&info->units);
	pthread_mutex_destroy(&info->lock);
	free(info);
}

size_t debug_info_memory(struct debug_info *info)
{
	size_t memory;

	if (!info)
		return 0;
	pthread_mutex_lock(&info->lock);
	memory = sizeof(*info) + unit_table_memory(&info->units) + info->names_size +
		 info->names.capacity * sizeof(struct u64map_slot);
	pthread_mutex_unlock(&info->lock);
	return memory;
}

bool debug_info_may_cover(const struct debug_info *info, u64 address)
{
	const struct dwarf_source *source = &info->units.source;

	return range_holds(source->filter.code, address, 1) &&
	       !range_holds(source->plt, address, 1);
}

enum batching debug_info_batching(struct debug_info *info)
{
	const struct dwarf_source *source = &info->units.source;
	bool is_open;

	pthread_mutex_lock(&info->lock);
	is_open = info->units.is_open;
	pthread_mutex_unlock(&info->lock);
	if (!is_open && source->file.stamp.size >= LARGE_FILE_SIZE)
		return BATCH_LARGE;
	return source->file.path == source->path ? BATCH_NONE : BATCH_SMALL;
}

static const char *name_of(struct debug_info *info, struct entry_ref function)
{
	u64 key = (uintptr_t)dwarf_declaration_of(&info->units, function).entry;
	char *name = u64map_get_pointer(&info->names, key);

	if (name)
		return name;
	name = dwarf_function_name(&info->units, function, &info->demangler);
	if (info->demangler.overruns)
		damage_note(&info->units.budget.damage, COSTLY_NAMES_MESSAGE);
	if (!name || info->units.would_read) {
		free(name);
		return NULL;
	}
	info->names_size += strlen(name) + 1;
	return u64map_insert(&info->names, key)->pointer = name;
}

static u64 offset_of(const struct debug_query *query)
{
	return query->address - query->info->units.source.filter.code.start;
}

/* Returns the function, or the call inlined into @parent, that covers @offset. */
static struct entry_ref scope_at(const struct unit_outline *outline, u32 parent, u32 offset)
{
	return (struct entry_ref){
		outline, outline_find(outline, span_index_find(&outline->scopes, parent, offset))
	};
}

static void locate_in_unit(const struct debug_query *query, const struct unit_contents *unit,
			   struct location *location)
{
	struct line_table *lines = query->lines ? unit->lines : NULL;
	struct source_frame *frame = location->frames;
	u32 offset = offset_of(query);
	struct entry_ref scope = scope_at(outline_of_code(unit), 0, offset);

	if (scope.entry && query->needs_name)
		frame->name = name_of(query->info, scope);
	while (scope.entry &&
	       (scope = scope_at(scope.outline, scope.entry->offset, offset)).entry) {
		const struct entry *call = scope.entry;
		const char *name;

		if (lines && call->has_call_file)
			line_table_describe(lines, call->call_file, call->call_line, frame);
		/* A truncated inline chain is still correct, and ends at the line of a call. */
		if (location->count == MAX_INLINE_DEPTH || !(name = name_of(query->info, scope)))
			return;
		*++frame = (struct source_frame){ .name = name };
		location->count++;
	}
	/*
	 * If the .dwo file is missing, so are the inlined calls, and the line could belong to a
	 * function that is not shown.
	 */
	if (lines && !unit->lacks_split_unit)
		line_table_locate(lines, offset, frame);
}

/* @unit is an index plus one. */
static void answer(const struct debug_query *query, u32 unit, struct location *location)
{
	struct unit_table *units = &query->info->units;
	const struct unit_contents *contents;

	if (!query->lines && !query->needs_name && !units->own.units.items[unit - 1].may_inline)
		return;
	contents = unit_table_read(units, unit - 1, offset_of(query), query->lines);
	if (contents && !units->budget.is_spent)
		locate_in_unit(query, contents, location);
}

static void run_task(const struct task *task)
{
	struct location location;

	location.count = 1;
	answer(&task->query, task->unit, &location);
}

/* Returns the listed unit that covers the address, as an index plus one, or 0. */
static u32 find_unit(const struct debug_query *query)
{
	return span_index_find(&query->info->units.index, 0, offset_of(query));
}

/* Lists more units until each of the @tasks, which are sorted by address, has been run. */
static void run_in_new_units(struct debug_info *info, struct task *tasks, size_t count)
{
	const struct span_index *index = &info->units.index;
	size_t next = info->nr_sorted, left = count;

	while (left && (next < index->spans.count || unit_table_list_next(&info->units))) {
		struct span span;
		size_t at;

		if (next == index->spans.count)
			continue;
		span = index->spans.items[next++];
		at = partition_point(count, i, offset_of(&tasks[i].query) < span.from);
		for (; at < count && offset_of(&tasks[at].query) < span.to; at++) {
			if (!budget_step(&info->units.budget, 1) || tasks[at].unit)
				continue;
			tasks[at].unit = span.child;
			run_task(&tasks[at]);
			left--;
		}
	}
}

static void begin_reading(struct debug_info *info)
{
	pthread_mutex_lock(&info->lock);
	budget_start_clock(&info->units.budget);
}

static void finish_index(struct debug_info *info)
{
	struct span_index *index = &info->units.index;

	if (index->spans.count != info->nr_sorted)
		span_index_finish(index);
	info->nr_sorted = index->spans.count;
}

static void end_reading(struct debug_info *info)
{
	finish_index(info);
	dwarf_file_trim(&info->units.own.file);
	dwarf_file_trim(&info->units.shared.file);
	budget_charge_time(&info->units.budget);
	pthread_mutex_unlock(&info->lock);
}

static int by_place(const void *left, const void *right)
{
	const struct task *a = left, *b = right;

	if (a->query.info != b->query.info)
		return compare((uintptr_t)a->query.info, (uintptr_t)b->query.info);
	return compare(a->unit, b->unit) ?: compare(a->query.address, b->query.address);
}

/* The @tasks come sorted by address. */
static void prefetch_file(struct debug_info *info, struct task *tasks, size_t count)
{
	size_t nr_unlisted;

	begin_reading(info);
	for (size_t i = 0; i < count; i++) {
		tasks[i].unit = find_unit(&tasks[i].query);
		if (!info->units.is_open)
			vec_push(&info->units.first_offsets, offset_of(&tasks[i].query));
	}
	qsort(tasks, count, sizeof(*tasks), by_place);
	nr_unlisted = partition_point(count, i, !tasks[i].unit);
	for (size_t i = nr_unlisted; i < count; i++)
		run_task(&tasks[i]);
	run_in_new_units(info, tasks, nr_unlisted);
	end_reading(info);
}

void debug_info_prefetch(const struct debug_query *queries, size_t count)
{
	struct task *tasks __free = xcalloc(count, sizeof(*tasks));

	for (size_t i = 0; i < count; i++)
		tasks[i].query = queries[i];
	qsort(tasks, count, sizeof(*tasks), by_place);
	for (size_t first = 0, end = 0; first < count; first = end) {
		while (end < count && tasks[end].query.info == tasks[first].query.info)
			end++;
		prefetch_file(tasks[first].query.info, &tasks[first], end - first);
	}
}

static void report_damage(const struct debug_info *info, struct damage *damage)
{
	if (info->units.budget.damage.found && !damage->found)
		*damage = info->units.budget.damage;
}

void debug_info_locate(const struct debug_query *query, struct location *location,
		       struct damage *damage)
{
	struct task task = { .query = *query };

	if (debug_info_try_locate(query, location, damage))
		return;
	begin_reading(query->info);
	task.unit = find_unit(query);
	if (!task.unit)
		run_in_new_units(query->info, &task, 1);
	if (task.unit)
		answer(query, task.unit, location);
	report_damage(query->info, damage);
	end_reading(query->info);
}

bool debug_info_try_locate(const struct debug_query *query, struct location *location,
			   struct damage *damage)
{
	struct source_frame function = location->frames[0];
	struct unit_table *units = &query->info->units;
	bool would_read;
	u32 unit;

	if (pthread_mutex_trylock(&query->info->lock))
		return false;
	units->must_not_read = true;
	unit = find_unit(query);
	if (unit)
		answer(query, unit, location);
	else
		unit_table_list_next(units); /* tells whether there are more units to search */
	would_read = units->would_read;
	units->must_not_read = units->would_read = false;
	report_damage(query->info, damage);
	pthread_mutex_unlock(&query->info->lock);
	if (would_read) {
		location->count = 1;
		location->frames[0] = function;
	}
	return !would_read;
}
