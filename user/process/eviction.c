// SPDX-License-Identifier: BSD-2-Clause
#include "process/eviction.h"

#include <malloc.h>

#include "base/log.h"
#include "symbolize/binary.h"

/* A file that was used this recently is not evicted, since it would be read again at once. */
#define BUSY_TIME (500 * NSEC_PER_MSEC)

static size_t file_memory(const struct mapped_file *file)
{
	return (file->binary ? binary_memory(file->binary) : 0) +
	       attachments_memory(&file->attachments);
}

static bool maps_file(const struct process *process, const struct mapped_file *file)
{
	vec_for_each(mapping, &process->mappings)
		if (mapping->file == file)
			return true;
	return false;
}

/* The processes come first, since what is attached to them may refer to the file's tables. */
static void evict(struct process_table *processes, struct mapped_file *file)
{
	u64map_for_each(slot, &processes->by_pid) {
		struct process *process = slot->pointer;

		if (file->unwound && maps_file(process, file))
			attachments_invalidate(&process->attachments);
	}
	attachments_invalidate(&file->attachments);
	file->unwound = false;
	if (file->binary)
		binary_forget(file->binary);
	log_debug("evicted %s", file->path);
}

static int by_last_use(const void *a, const void *b)
{
	const struct mapped_file *const *x = a, *const *y = b;

	return compare((*x)->last_used, (*y)->last_used);
}

void evict_files(struct process_table *processes, u64 limit, u64 now)
{
	struct mapped_file **files __free = NULL;
	size_t count, total = 0;

	file_table_prune(&processes->files, now - min(now, UNUSED_FILE_LIFETIME));

	files = file_table_list(&processes->files, &count);
	for (size_t i = 0; i < count; i++)
		total += file_memory(files[i]);
	if (total <= limit)
		return;

	qsort(files, count, sizeof(*files), by_last_use);
	for (size_t i = 0; i < count && total > limit && files[i]->last_used + BUSY_TIME < now;
	     i++) {
		size_t size = file_memory(files[i]);

		/* What was read of a file that has changed since cannot be read again. */
		if (!size || (files[i]->binary && binary_changed(files[i]->binary)))
			continue;
		evict(processes, files[i]);
		total -= size;
	}
	malloc_trim(0);
}
