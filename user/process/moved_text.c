// SPDX-License-Identifier: BSD-2-Clause
#include "process/moved_text.h"

#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "process/memory.h"
#include "symbolize/binary.h"

#define MAX_CANDIDATES 256
#define COPY_TIME (2 * NSEC_PER_SEC) /* within which a copy is expected */

/* A copy is compared with the file in a few places, where breakpoints may have changed a little. */
#define MAX_PROBES 128
#define PROBE_SIZE 64
#define MAX_PATCHED_BYTES 8

enum likeness {
	SAME,
	UNREADABLE,
	NOT_YET_WRITTEN,
	DIFFERENT,
};

static bool may_hold_a_copy(const struct mapping *mapping)
{
	return mapping_may_be_generated(mapping) || (mapping->file && mapping->file->is_foreign);
}

/* A copy of a file's first segment looks like an ELF file, and must not be another one. */
static bool may_be_copy_of(const struct mapping *mapping, const struct mapped_file *original)
{
	const struct mapped_file *file = mapping->file;
	char its[1024], wanted[sizeof(its)];

	if (!may_hold_a_copy(mapping) || file == original)
		return false;
	if (!file || !file->binary || file->is_foreign)
		return true;
	return binary_read(file->binary, 0, its, sizeof(its)) &&
	       binary_read(original->binary, 0, wanted, sizeof(wanted)) &&
	       !memcmp(its, wanted, sizeof(its));
}

static bool is_original(const struct mapped_file *file)
{
	return file && file->binary && !file->is_foreign && !file->in_memory;
}

static bool has_room_for_a_copy(const mapping_list *mappings, u64 start, u64 end)
{
	mappings_for_each_in(mapping, mappings, start, end)
		if (may_hold_a_copy(mapping))
			return true;
	return false;
}

static void add_candidate(displaced_list *list, struct displaced_text text)
{
	if (list->count == MAX_CANDIDATES)
		return;
	file_get(text.original.file);
	vec_push(list, text);
}

static struct displaced_text candidate(struct mapping original, bool is_program)
{
	return (struct displaced_text){ .original = original,
					.deadline = now_ns() + COPY_TIME,
					.is_program = is_program };
}

void displaced_note(displaced_list *list, const mapping_list *mappings, const struct mapping *added)
{
	mappings_for_each_in(old, mappings, added->start, added->end)
		if (is_original(old->file) && may_be_copy_of(added, old->file))
			add_candidate(list, candidate(*old, old->file == mappings->items[0].file));
}

struct search {
	displaced_list *list;
	const mapping_list *mappings;
	struct file_table *files;
	struct mapping_report last; /* of a file */
	char last_path[PATH_MAX];
};

/* Adds the code that @file would have if it were loaded @bias above its own addresses. */
static void add_image(struct search *search, struct mapped_file *file, u64 bias)
{
	vec_for_each(segment, binary_segments(file->binary)) {
		u64 start = bias + segment->address, lead = start % getpagesize();
		struct mapping code = { .start = start - lead,
					.end = round_up(start + segment->size, getpagesize()),
					.offset = segment->offset - lead,
					.file = file };

		if (segment->is_code && has_room_for_a_copy(search->mappings, code.start, code.end))
			add_candidate(search->list, candidate(code, false));
	}
}

/* Segments can share a page of the file, so a mapping may fit more than one. */
static void add_images_around(struct search *search, const struct mapping_report *report)
{
	struct mapped_file *file = file_table_get_whole(search->files, report);

	if (is_original(file))
		vec_for_each(segment, binary_loads(file->binary))
			if (report->offset >= round_down(segment->offset, getpagesize()) &&
			    report->offset < segment->offset + segment->size)
				add_image(search, file,
					  report->start - report->offset + segment->offset -
						  segment->address);
	file_put(file);
}

/* What is left of a file whose text has been moved is mapped just before the copy or just after. */
static void visit_file_mapping(const struct mapping_report *report, void *context)
{
	struct search *search = context;
	const struct mapping *code = mapping_at(search->mappings, report->start);

	if (mapping_is_anonymous(report))
		return;
	if (code && may_hold_a_copy(code))
		return;
	if (has_room_for_a_copy(search->mappings, search->last.end, report->start)) {
		if (search->last.end)
			add_images_around(search, &search->last);
		add_images_around(search, report);
	}
	search->last = *report;
	search->last.path = search->last_path;
	*stpncpy(search->last_path, report->path, sizeof(search->last_path) - 1) = '\0';
}

/* The kernel remembers the program and where its code starts, even if no mapping of it is left. */
static void add_program(struct search *search, u32 tid, u64 code_start)
{
	char *link __free = xasprintf("/proc/%u/exe", tid), path[PATH_MAX] = "";
	struct mapping_report report = { .tid = tid, .time = now_ns(), .path = path };
	struct mapped_file *file;
	u64 lowest = ~0ULL;
	struct stat st;

	if (stat(link, &st) || readlink(link, path, sizeof(path) - 1) < 0)
		return;
	report.device = st.st_dev;
	report.inode = st.st_ino;
	file = file_table_get_whole(search->files, &report);
	if (is_original(file)) {
		vec_for_each(segment, binary_segments(file->binary))
			if (segment->is_code)
				lowest = min(lowest, segment->address);
		add_image(search, file, code_start - lowest);
	}
	file_put(file);
}

void displaced_find(displaced_list *list, const mapping_list *mappings, struct file_table *files,
		    u32 tid, const struct task_stat *stat)
{
	struct search search = { .list = list, .mappings = mappings, .files = files };

	if (has_room_for_a_copy(mappings, stat->code_start, stat->code_end))
		add_program(&search, tid, stat->code_start);
	if (has_room_for_a_copy(mappings, 0, ~0ULL))
		procfs_for_each_mapping(tid, PRIVATE_READABLE_MAPPINGS, visit_file_mapping,
					&search);
}

static enum likeness probe(struct memory memory, const struct mapping *part, u64 offset,
			   size_t size)
{
	u8 found[PROBE_SIZE], wanted[PROBE_SIZE];
	size_t nr_changed = 0, nr_zeroed = 0;

	if (!binary_read(part->file->binary, offset, wanted, size))
		return DIFFERENT;
	if (!memory_read(memory, found, size, offset - part->offset + part->start))
		return UNREADABLE;
	for (size_t i = 0; i < size; i++) {
		nr_changed += found[i] != wanted[i];
		nr_zeroed += found[i] != wanted[i] && !found[i];
	}
	if (nr_changed <= MAX_PATCHED_BYTES * size / PROBE_SIZE)
		return SAME;
	return nr_zeroed == nr_changed ? NOT_YET_WRITTEN : DIFFERENT;
}

/* Compares the memory with the code that @part of a file's mapping would have put there. */
static enum likeness compare_with_file(struct memory memory, const struct mapping *part)
{
	u64 start = max(part->offset, part->file->code.start);
	u64 end = min(mapping_file_offset(part, part->end), part->file->code.end);
	u64 size = min(end - start, (u64)PROBE_SIZE);
	u64 count = min((end - start) / PROBE_SIZE + 2, (u64)MAX_PROBES);
	enum likeness likeness = start < end ? SAME : DIFFERENT;

	for (u64 i = 0; i < count && likeness == SAME; i++)
		likeness =
			probe(memory, part, start + (end - start - size) * i / (count - 1), size);
	return likeness;
}

/* Adds the parts that are copies to @copies. Returns whether any other may yet become one. */
static bool find_copies(const struct displaced_text *text, const mapping_list *mappings,
			struct memory memory, mapping_list *copies)
{
	const struct mapping *original = &text->original;
	bool is_open = false;

	mappings_for_each_in(mapping, mappings, original->start, original->end) {
		struct mapping part;
		enum likeness likeness;

		if (!may_be_copy_of(mapping, original->file))
			continue;
		part = mapping_part(*original, max(mapping->start, original->start),
				    min(mapping->end, original->end));
		likeness = compare_with_file(memory, &part);
		is_open |= likeness == NOT_YET_WRITTEN;
		/* The process may have gone, but a program cannot have been unloaded. */
		if (likeness == SAME || (likeness == UNREADABLE && text->is_program))
			vec_push(copies, part);
		else
			file_put(part.file);
	}
	return is_open;
}

bool displaced_settle(displaced_list *list, mapping_list *mappings, u32 pid, u64 time)
{
	struct memory memory = memory_of(pid, now_ns());
	bool changed = false;
	size_t kept = 0;

	/* The newest candidate is the last, and all are checked together. */
	if (!list->count || time < vec_last(list)->check_time)
		return false;
	vec_for_each(text, list) {
		mapping_list copies = {};

		text->check_time = now_ns();
		if (find_copies(text, mappings, memory, &copies))
			list->items[kept++] = *text;
		else
			file_put(text->original.file);
		vec_for_each(copy, &copies)
			changed |= mappings_add(mappings, *copy);
		vec_deinit(&copies);
	}
	list->count = kept;
	return changed;
}

bool displaced_is_imminent(const displaced_list *list)
{
	return list->count && now_ns() < vec_last(list)->deadline;
}

void displaced_copy(displaced_list *list, const displaced_list *from)
{
	vec_for_each(text, from)
		add_candidate(list, *text);
}

void displaced_deinit(displaced_list *list)
{
	vec_for_each(text, list)
		file_put(text->original.file);
	vec_deinit(list);
}
