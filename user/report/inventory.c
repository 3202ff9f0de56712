// SPDX-License-Identifier: BSD-2-Clause
#include "report/inventory.h"

#include "base/u64map.h"

/* Finds or adds the entry of @key. @index maps each key to its position in @list, plus one. */
static struct inventory_entry *entry_for(inventory_list *list, struct u64map *index, u64 key,
					 u32 id)
{
	struct u64map_slot *slot = u64map_insert(index, key);

	if (!slot->value) {
		vec_push(list, (struct inventory_entry){ .id = id });
		slot->value = list->count;
	}
	return &list->items[slot->value - 1];
}

static void list_tasks(struct inventory *inventory, const struct profile *profile)
{
	struct u64map processes = {}, threads = {};

	for (u32 site = 0; site < profile->sites.count; site++) {
		u32 id = profile_site(profile, site)->thread;
		const struct thread *thread = profile_thread(profile, id);
		u64 weight = profile_weight(profile, site);
		struct inventory_entry *process, *entry;

		if (!weight)
			continue;
		inventory->nr_stacks++;
		inventory->states[profile_stack_state(
			profile, profile_site(profile, site)->stack)] += weight;
		if (thread->spelling == SPELLING_NO_PROCESS)
			continue;
		process = entry_for(&inventory->processes, &processes,
				    (u64)thread->pid << 32 | thread->process_name, id);
		process->weight += weight;
		if (!thread->tid)
			continue;
		entry = entry_for(&inventory->threads, &threads,
				  (u64)(process - inventory->processes.items) << 32 | thread->tid,
				  id);
		process->nr_threads += !entry->weight;
		entry->weight += weight;
		entry->id = max(entry->id, id); /* its last name */
	}
	u64map_deinit(&processes);
	u64map_deinit(&threads);
}

static void list_files(struct inventory *inventory, const struct profile *profile)
{
	bool *is_seen __free = xcalloc(profile->stacks.count, sizeof(*is_seen));
	struct u64map files = {};

	for (u32 site = 0; site < profile->sites.count; site++) {
		u64 weight = profile_weight(profile, site);
		u32 id = weight ? profile_site(profile, site)->stack : EMPTY_STACK;

		if (profile_stack_state(profile, id) != STATE_RUNNING)
			id = profile_stack(profile, id)->callers;
		for (; id != EMPTY_STACK && (weight || !is_seen[id]); weight = 0) {
			const struct stack *stack = profile_stack(profile, id);
			u32 module = profile_frame(profile, stack->frame)->module;

			if (module != NO_MODULE)
				entry_for(&inventory->files, &files, module, module)->weight +=
					weight;
			is_seen[id] = true;
			id = stack->callers;
		}
	}
	u64map_deinit(&files);
}

static int compare_entries(const void *a, const void *b)
{
	const struct inventory_entry *x = a, *y = b;

	return compare(y->weight, x->weight) ?: compare(x->id, y->id);
}

void inventory_init(struct inventory *inventory, const struct profile *profile)
{
	*inventory = (struct inventory){};
	list_tasks(inventory, profile);
	list_files(inventory, profile);
	resident_init(&inventory->resident, &profile->readings);
	vec_sort(&inventory->processes, compare_entries);
	vec_sort(&inventory->threads, compare_entries);
	vec_sort(&inventory->files, compare_entries);
}

void inventory_deinit(struct inventory *inventory)
{
	vec_deinit(&inventory->processes);
	vec_deinit(&inventory->threads);
	vec_deinit(&inventory->files);
	resident_deinit(&inventory->resident);
}
