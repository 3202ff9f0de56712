// SPDX-License-Identifier: BSD-2-Clause
#include "process/mapping.h"

#include "symbolize/binary.h"

struct mapping mapping_from_report(struct file_table *files, const struct mapping_report *report)
{
	struct mapped_file *file = file_table_get(files, report);

	return (struct mapping){
		.start = report->start,
		.end = report->end,
		.offset = report->offset - (file ? file->outer_offset : 0),
		.since = report->time,
		.file = file,
	};
}

size_t mappings_after(const mapping_list *list, u64 address)
{
	return partition_point(list->count, i, list->items[i].end <= address);
}

/* Neighbouring frames are mostly in one mapping, so the last index is tried first. */
const struct mapping *mapping_at(const mapping_list *list, u64 address)
{
	static __thread size_t i;

	if (i >= list->count || address < list->items[i].start || address >= list->items[i].end)
		i = mappings_after(list, address);
	return i < list->count && list->items[i].start <= address ? &list->items[i] : NULL;
}

struct mapping mapping_part(struct mapping whole, u64 start, u64 end)
{
	whole.offset = mapping_file_offset(&whole, start);
	whole.start = start;
	whole.end = end;
	file_get(whole.file);
	return whole;
}

static bool same_code(const struct mapping *a, const struct mapping *b)
{
	return a->file == b->file && (!a->file || a->start - a->offset == b->start - b->offset);
}

bool mappings_add(mapping_list *list, struct mapping mapping)
{
	size_t first = mappings_after(list, mapping.start), last = first, nr_parts = 0;
	const struct mapping *old = mapping_at(list, mapping.start);
	bool changes_tables = mapping.file;
	struct mapping parts[3];
	u64 old_since = 0;

	/* mprotect() reports a mapping again. */
	if (old && old->end >= mapping.end && same_code(old, &mapping)) {
		file_put(mapping.file);
		return false;
	}

	if (old && old->start < mapping.start)
		parts[nr_parts++] = mapping_part(*old, old->start, mapping.start);
	for (; last < list->count && list->items[last].start < mapping.end; last++) {
		old = &list->items[last];
		changes_tables |= old->file != NULL;
		mapping.contested |= old->contested || (old->file && !same_code(old, &mapping));
		old_since = max(old_since, old->since);
	}
	if (!changes_tables)
		mapping.since = old_since;
	parts[nr_parts++] = mapping;
	if (old && old->end > mapping.end)
		parts[nr_parts++] = mapping_part(*old, mapping.end, old->end);

	for (size_t i = first; i < last; i++)
		file_put(list->items[i].file);
	memcpy(vec_splice(list, first, last - first, nr_parts), parts, nr_parts * sizeof(*parts));
	return changes_tables;
}

void mapping_date_by(struct mapping *mapping, const mapping_list *before, u64 time)
{
	mapping->since = 0;
	mappings_for_each_in(old, before, mapping->start, mapping->end) {
		mapping->contested |= old->contested || !same_code(old, mapping);
		mapping->since = max(mapping->since, old->since);
	}
	if (mapping->contested)
		mapping->since = time;
}

void mappings_copy(mapping_list *list, const mapping_list *from)
{
	vec_append(list, from->items, from->count);
	vec_for_each(mapping, list)
		file_get(mapping->file);
}

void mappings_deinit(mapping_list *list)
{
	vec_for_each(mapping, list)
		file_put(mapping->file);
	vec_deinit(list);
}

bool mapping_file_address(const struct mapping *mapping, u64 address, u64 *file_address)
{
	return !mapping_is_generated(mapping) &&
	       binary_mapping_address(mapping->file->binary, mapping_file_offset(mapping, address),
				      1, file_address);
}
