// SPDX-License-Identifier: BSD-2-Clause
#include "source/bpf/unwind_maps.h"

#include "base/clock.h"
#include "base/log.h"
#include "record/walk.h"
#include "symbolize/binary.h"
#include "symbolize/unwind/table.h"

void unwind_maps_init(struct unwind_maps *tables, struct program *program)
{
	*tables = (struct unwind_maps){ .program = program };
	table_heap_init(&tables->table_heap, program->heap_fd, program->first_shard_fd);
}

void unwind_maps_deinit(struct unwind_maps *tables)
{
	table_heap_deinit(&tables->table_heap);
}

static u32 upload(struct unwind_maps *tables, const void *data, size_t size)
{
	u32 offset = table_heap_alloc(&tables->table_heap, size);

	if (!offset)
		log_warning_once(
			"no room for more unwind tables in the kernel; sampling costs more");
	else if (size)
		memcpy(tables->table_heap.memory + offset, data, size);
	return offset;
}

static struct code_mapping describe(struct unwind_maps *tables, const struct mapping *mapping)
{
	struct mapped_file *file = mapping->file;
	struct code_mapping code = {
		.start = mapping->start,
		.size = min(mapping->end - mapping->start, 0xffffffffULL),
		.table = TABLE_PENDING,
	};
	const struct unwind_table *table;
	u64 address;

	if (!file->unwound)
		return code;
	table = binary_unwind_table(file->binary);
	if (!table || !binary_mapping_address(file->binary, mapping->offset, code.size, &address)) {
		code.table = TABLE_NONE;
		return code;
	}

	if (!file->heap_table)
		file->heap_table = upload(tables, table->words, unwind_table_size(table));
	code.table = file->heap_table ?: TABLE_PENDING;
	code.table_base = mapping->start + table->base - address;
	code.nr_pages = table->nr_pages;
	code.nr_rows = table->nr_rows;
	return code;
}

typedef VEC(struct code_mapping) code_list;

/* Such code is reported a few pages at a time, so neighbours are joined. */
static void add_generated(code_list *list, const struct mapping *mapping)
{
	struct code_mapping *last = list->count ? vec_last(list) : NULL;
	struct code_mapping code = {
		.start = mapping->start,
		.size = min(mapping->end - mapping->start, 0xffffffffULL),
		.table = TABLE_GENERATED,
	};

	if (last && last->table == TABLE_GENERATED && last->start + last->size == code.start &&
	    code.size <= 0xffffffff - last->size)
		last->size += code.size;
	else
		vec_push(list, code);
}

static void install(struct unwind_maps *tables, struct process *process,
		    const struct image_id *image)
{
	struct process_code code = {
		.image = *image,
		.jit = walk_find_jit(process->pid, &process->mappings),
	};
	bool installed = false, is_first_file = true;
	code_list list = {};

	vec_for_each(mapping, &process->mappings) {
		code.as_of = max(code.as_of, mapping->since);
		if (!mapping->file || !mapping->file->binary) {
			if (code.jit.frames)
				add_generated(&list, mapping);
			continue;
		}
		/* The lowest is the executable, which nearly every stack will go through. */
		mapping->file->unwound |= is_first_file;
		is_first_file = false;
		vec_push(&list, describe(tables, mapping));
	}
	code.version = ++tables->last_version ?: ++tables->last_version;
	code.nr_mappings = list.count;
	if (list.count <= MAX_CODE_MAPPINGS)
		code.mappings = upload(tables, list.items, list.count * sizeof(*list.items));
	vec_deinit(&list);

	if (code.mappings) {
		u32 old = process->heap_mappings;

		process->heap_mappings = code.mappings;
		installed = program_set_code(tables->program, process->pid, &code, !old);
		table_heap_free(&tables->table_heap, old);
	}
	if (!installed)
		unwind_maps_uninstall(tables, process);
}

void unwind_maps_install(struct unwind_maps *tables, struct process *process,
			 const struct sample *cold)
{
	u64 time = max(cold->header.time, process->read_time);

	if ((process->heap_mappings && time < process->install_time) ||
	    displaced_is_imminent(&process->displaced) ||
	    program_remapped_since(tables->program, process->pid, time))
		return;
	install(tables, process, &cold->image);
	process->install_time = now_ns();
	/* The intake thread may have deleted the entry just before it was written. */
	if (program_remapped_since(tables->program, process->pid, time))
		unwind_maps_uninstall(tables, process);
}

void unwind_maps_uninstall(struct unwind_maps *tables, struct process *process)
{
	if (!process->heap_mappings)
		return;
	program_forget_code(tables->program, process->pid);
	table_heap_free(&tables->table_heap, process->heap_mappings);
	process->heap_mappings = 0;
}

size_t unwind_maps_size(const struct unwind_maps *tables, const struct mapped_file *file)
{
	return u64map_get(&tables->table_heap.sizes, file->heap_table);
}

void unwind_maps_unload(struct unwind_maps *tables, struct mapped_file *file)
{
	table_heap_free(&tables->table_heap, file->heap_table);
	file->heap_table = 0;
	file->unwound = false;
}
