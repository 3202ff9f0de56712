// SPDX-License-Identifier: BSD-2-Clause
#include "record/eviction.h"

#include <malloc.h>

#include "base/clock.h"
#include "base/log.h"
#include "record/symbolizer.h"
#include "symbolize/binary.h"

/* Long enough for a compiler to be run again; short, since an open file keeps its mount busy. */
#define UNUSED_FILE_LIFETIME (10 * NSEC_PER_SEC)

/* Dropping a file that is used all the time would only have it read all the time. */
#define BUSY_TIME (500 * NSEC_PER_MSEC)

static size_t memory_of(const struct unwind_maps *tables, const struct mapped_file *file)
{
	return (file->binary ? binary_memory(file->binary) : 0) + unwind_maps_size(tables, file) +
	       file->frames.capacity * sizeof(*file->frames.slots) +
	       file->frame_lists.capacity * sizeof(*file->frame_lists.items);
}

static bool maps_file(const struct process *process, const struct mapped_file *file)
{
	vec_for_each(mapping, &process->mappings)
		if (mapping->file == file)
			return true;
	return false;
}

static void evict(struct process_table *processes, struct unwind_maps *tables,
		  struct mapped_file *file)
{
	u64map_for_each(slot, &processes->by_pid) {
		struct process *process = slot->pointer;

		if (file->heap_table && process->heap_mappings && maps_file(process, file))
			unwind_maps_uninstall(tables, process);
	}
	unwind_maps_unload(tables, file);
	if (file->binary)
		binary_forget(file->binary);
	symbolizer_forget_file(file);
	log_debug("evicted %s", file->path);
}

static int by_last_use(const void *a, const void *b)
{
	const struct mapped_file *const *x = a, *const *y = b;

	return compare((*x)->last_used, (*y)->last_used);
}

static void unload(struct mapped_file *file, void *tables)
{
	unwind_maps_unload(tables, file);
}

void evict_files(struct process_table *processes, struct unwind_maps *tables, u64 limit, u64 now)
{
	struct mapped_file **files __free = NULL;
	size_t count, total = 0;

	file_table_prune(&processes->files, now - min(now, UNUSED_FILE_LIFETIME), unload, tables);

	files = file_table_list(&processes->files, &count);
	for (size_t i = 0; i < count; i++)
		total += memory_of(tables, files[i]);
	if (total <= limit)
		return;

	qsort(files, count, sizeof(*files), by_last_use);
	for (size_t i = 0; i < count && total > limit && files[i]->last_used + BUSY_TIME < now;
	     i++) {
		size_t size = memory_of(tables, files[i]);

		/* What was read of a file that has changed since cannot be read again. */
		if (!size || (files[i]->binary && binary_changed(files[i]->binary)))
			continue;
		evict(processes, tables, files[i]);
		total -= size;
	}
	malloc_trim(0);
}
