// SPDX-License-Identifier: BSD-2-Clause
#include "source/bpf/runtime_map.h"

#include <bpf/bpf.h>

#include "base/log.h"
#include "runtime/runtime.h"

/* The main thread lags behind, and may describe a program that an exec has since replaced. */
static bool is_overtaken(const struct runtime_instance *added, const struct process_runtimes *old)
{
	for (size_t i = 0; i < MAX_PROCESS_RUNTIMES; i++)
		if (old->instances[i].bias == added->bias && old->instances[i].since > added->since)
			return true;
	return false;
}

/*
 * Rewrites the entry of @pid. @added, which may be NULL, comes first. The old runtimes follow,
 * except those that @added replaces and those mapped before @since.
 */
static void rewrite(struct runtime_map *map, u32 pid, const struct runtime_instance *added,
		    u64 since)
{
	struct process_runtimes old = {}, new = {};
	int fd = map->program->runtimes_fd;
	size_t count = 0;

	if (bpf_map_lookup_elem(fd, &pid, &old) && !added)
		return;
	if (added && is_overtaken(added, &old))
		return;
	if (added)
		new.instances[count++] = *added;
	for (size_t i = 0; i < MAX_PROCESS_RUNTIMES && count < MAX_PROCESS_RUNTIMES; i++) {
		const struct runtime_instance *instance = &old.instances[i];

		if (instance->kind && instance->since >= since &&
		    !(added && instance->bias == added->bias))
			new.instances[count++] = *instance;
	}
	if (count)
		bpf_map_update_elem(fd, &pid, &new, BPF_ANY);
	else
		bpf_map_delete_elem(fd, &pid);
	program_note_map_change(map->program);
}

static void add_instance(void *context, u32 pid, struct runtime_instance instance,
			 const union runtime_layout *layout)
{
	struct runtime_map *map = context;

	pthread_mutex_lock(&map->lock);
	instance.layout = intern(&map->layouts, layout, sizeof(*layout));
	if (instance.layout < MAX_RUNTIME_LAYOUTS) {
		map->program->globals->layouts[instance.layout] = *layout;
		rewrite(map, pid, &instance, 0);
	} else {
		log_warning_once("more than %d builds of interpreters; the rest show as [eval]",
				 MAX_RUNTIME_LAYOUTS);
	}
	pthread_mutex_unlock(&map->lock);
}

void runtime_map_init(struct runtime_map *map, struct samplers *samplers)
{
	*map = (struct runtime_map){
		.program = samplers->program,
		.samplers = samplers,
		.inspector = { PTHREAD_MUTEX_INITIALIZER, .report = add_instance, .context = map },
		.lock = PTHREAD_MUTEX_INITIALIZER,
	};
}

void runtime_map_deinit(struct runtime_map *map)
{
	inspector_deinit(&map->inspector);
	intern_table_deinit(&map->layouts);
}

static bool add_mapping(struct runtime_map *map, u32 pid, const struct mapping *mapping,
			const struct runtime *runtime)
{
	struct runtime_instance instance = { .kind = runtime->type->kind, .since = mapping->since };

	if (runtime->problem ||
	    !runtime_bias(runtime, mapping->start, mapping->end, mapping->offset, &instance.bias))
		return false;
	if (runtime->type->inspect)
		inspector_add(&map->inspector, pid, instance, mapping->file);
	else
		add_instance(map, pid, instance, &runtime->layout);
	return true;
}

bool runtime_map_add(struct runtime_map *map, u32 pid, const struct mapping *mapping)
{
	const struct runtime *runtime = runtime_of(mapping->file);
	bool is_added;

	if (!runtime || !(map->samplers->chosen >> runtime->type->kind & 1))
		return false;
	/* The entry comes first: the threads that load a walker may take this thread's CPU. */
	is_added = add_mapping(map, pid, mapping, runtime);
	samplers_meet(map->samplers, runtime->type->kind);
	return is_added;
}

void runtime_map_update(struct runtime_map *map, const struct process *process, u64 time)
{
	bool has_any = false;

	vec_for_each(mapping, &process->mappings)
		has_any |= runtime_map_add(map, process->pid, mapping);
	if (has_any || !time)
		return;
	pthread_mutex_lock(&map->lock);
	rewrite(map, process->pid, NULL, time);
	pthread_mutex_unlock(&map->lock);
}

void runtime_map_note_exit(struct runtime_map *map, u32 pid, u64 time)
{
	struct process_runtimes entry;
	struct task_stat stat;

	pthread_mutex_lock(&map->lock);
	/* Other threads may go on without the main one. */
	if (map->layouts.count && !bpf_map_lookup_elem(map->program->runtimes_fd, &pid, &entry) &&
	    !(procfs_stat(pid, &stat) && stat.nr_threads > 1))
		rewrite(map, pid, NULL, time);
	pthread_mutex_unlock(&map->lock);
}
