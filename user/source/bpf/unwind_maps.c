// SPDX-License-Identifier: BSD-2-Clause
#include "source/bpf/unwind_maps.h"

#include <bpf/bpf.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/log.h"
#include "runtime/jit.h"
#include "symbolize/binary.h"
#include "symbolize/unwind/table.h"

/* What a file or a process has in the table heap: its unwind table, or its list of mappings. */
struct upload {
	struct unwind_maps *maps;
	u32 offset; /* 0 if it has nothing there */
	u32 pid;    /* 0 for a file */
	u64 time;
};

static struct pid_slot *slot_of(struct unwind_maps *maps, u32 pid)
{
	return &maps->pid_slots[pid % ARRAY_SIZE(maps->pid_slots)];
}

static void delete_entry(struct unwind_maps *maps, u32 pid)
{
	bpf_map_delete_elem(maps->program->processes_fd, &pid);
	program_note_map_change(maps->program);
}

static void unload(void *state)
{
	struct upload *upload = state;
	struct unwind_maps *maps = upload->maps;

	if (upload->pid && upload->offset) {
		delete_entry(maps, upload->pid);
		__atomic_sub_fetch(&slot_of(maps, upload->pid)->nr_installed, 1, __ATOMIC_SEQ_CST);
	}
	table_heap_free(&maps->table_heap, upload->offset);
	upload->offset = 0;
}

static size_t upload_size(const void *state)
{
	const struct upload *upload = state;

	return u64map_get(&upload->maps->table_heap.sizes, upload->offset);
}

static struct upload *upload_of(struct unwind_maps *maps, struct attachments *owner)
{
	static const struct attachment_type type = { sizeof(struct upload), .invalidate = unload,
						     .memory = upload_size };
	struct upload *upload = attachment_get(owner, &type);

	upload->maps = maps;
	return upload;
}

void unwind_maps_init(struct unwind_maps *maps, struct program *program,
		      const struct mmap_filter *mmap_filter)
{
	maps->mmap_filter = mmap_filter;
	maps->program = program;
	table_heap_init(&maps->table_heap, program->heap_fd, program->first_shard_fd);
}

void unwind_maps_deinit(struct unwind_maps *maps)
{
	table_heap_deinit(&maps->table_heap);
}

static u32 copy_to_heap(struct unwind_maps *maps, const void *data, size_t size)
{
	u32 offset = table_heap_alloc(&maps->table_heap, size);

	if (!offset)
		log_warning_once(
			"no room for more unwind tables in the kernel; sampling costs more");
	else if (size)
		memcpy(maps->table_heap.memory + offset, data, size);
	return offset;
}

static struct code_mapping describe(struct unwind_maps *maps, const struct mapping *mapping)
{
	struct mapped_file *file = mapping->file;
	struct code_mapping code = {
		.start = mapping->start,
		.size = min(mapping->end - mapping->start, 0xffffffffULL),
		.table = TABLE_PENDING,
	};
	const struct unwind_table *table;
	struct upload *upload;
	u64 address;

	if (!file->unwound)
		return code;
	table = binary_unwind_table(file->binary);
	if (!table || !binary_mapping_address(file->binary, mapping->offset, code.size, &address)) {
		code.table = TABLE_NONE;
		return code;
	}

	upload = upload_of(maps, &file->attachments);
	if (!upload->offset)
		upload->offset = copy_to_heap(maps, table->words, unwind_table_size(table));
	code.table = upload->offset ?: TABLE_PENDING;
	code.table_base = mapping->start + table->base - address;
	code.nr_pages = table->nr_pages;
	code.nr_rows = table->nr_rows;
	return code;
}

typedef VEC(struct code_mapping) code_list;

/* Generated code is reported a few pages at a time, so neighbouring mappings are joined. */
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

static void add_part(code_list *list, struct code_mapping code, u64 start, u64 end)
{
	code.start = start;
	code.size = end - start;
	if (start < end)
		vec_push(list, code);
}

static void add_file(code_list *list, struct code_mapping code, struct range generated)
{
	if (generated.end)
		add_part(list, code, code.start, generated.start);
	add_part(list, (struct code_mapping){ .table = TABLE_GENERATED }, generated.start,
		 generated.end);
	add_part(list, code, generated.end ?: code.start, code.start + code.size);
}

static bool install(struct upload *upload, struct process *process, const struct sample *cold)
{
	struct unwind_maps *maps = upload->maps;
	struct process_code code = {
		.image = cold->image,
		.jits = find_jits(process, cold->header.time, maps->program->settings->max_depth),
	};
	bool is_installed, is_first_file = true;
	code_list list = {};

	code.lists_generated_code = code.jits.count > 0;
	vec_for_each(mapping, &process->mappings) {
		code.as_of = max(code.as_of, mapping->since);
		if (mapping_is_generated(mapping)) {
			code.lists_generated_code |= mapping_may_be_generated(mapping);
			add_generated(&list, mapping);
			continue;
		}
		/*
		 * The lowest mapping is the executable, which nearly every stack will go through.
		 */
		mapping->file->unwound |= is_first_file;
		is_first_file = false;
		add_file(&list, describe(maps, mapping), generated_part(mapping));
	}
	code.version = ++maps->last_version ?: ++maps->last_version;
	code.nr_mappings = list.count;
	if (list.count <= MAX_CODE_MAPPINGS)
		code.mappings = copy_to_heap(maps, list.items, list.count * sizeof(*list.items));
	vec_deinit(&list);

	if (!code.mappings)
		return false;

	__atomic_add_fetch(&slot_of(maps, process->pid)->nr_installed, !upload->offset,
			   __ATOMIC_SEQ_CST);
	is_installed =
		!bpf_map_update_elem(maps->program->processes_fd, &process->pid, &code, BPF_ANY);
	program_note_map_change(maps->program);
	table_heap_free(&maps->table_heap, upload->offset);
	upload->offset = code.mappings;
	return is_installed;
}

static bool is_remapped_since(struct unwind_maps *maps, u32 pid, u64 time)
{
	return __atomic_load_n(&slot_of(maps, pid)->remap_time, __ATOMIC_SEQ_CST) > time ||
	       mmap_filter_has_seen(maps->mmap_filter, pid, time);
}

void unwind_maps_install(struct unwind_maps *maps, struct process *process,
			 const struct sample *cold)
{
	struct upload *upload = upload_of(maps, &process->attachments);
	u64 time = max(cold->header.time, process->read_time);

	if ((upload->offset && time < upload->time) || displaced_is_imminent(&process->displaced) ||
	    is_remapped_since(maps, process->pid, time))
		return;
	/* A short process has often gone by now. */
	if (getsid((pid_t)process->pid) < 0 && errno == ESRCH)
		return;
	upload->pid = process->pid;
	/* The ring reader may have deleted the entry just before it was written. */
	if (!install(upload, process, cold) || is_remapped_since(maps, process->pid, time))
		unload(upload);
	upload->time = now_ns();
}

/* Most processes map their files before they are ever sampled, and cost no system call. */
void unwind_maps_note_remap(struct unwind_maps *maps, u32 pid, u64 time)
{
	struct pid_slot *slot = slot_of(maps, pid);

	__atomic_store_n(&slot->remap_time, max(slot->remap_time, time), __ATOMIC_SEQ_CST);
	if (__atomic_load_n(&slot->nr_installed, __ATOMIC_SEQ_CST))
		delete_entry(maps, pid);
}
