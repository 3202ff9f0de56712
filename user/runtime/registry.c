// SPDX-License-Identifier: BSD-2-Clause
#include "runtime/registry.h"

#include "base/text.h"
#include "symbolize/binary.h"

#define MAX_LISTS 64

static void invalidate(void *state)
{
	((struct registry *)state)->is_current = false;
}

static void deinit(void *state)
{
	struct registry *registry = state;

	vec_for_each(list, &registry->lists)
		vec_deinit(&list->functions);
	vec_deinit(&registry->lists);
	vec_deinit(&registry->runtimes);
	vec_deinit(&registry->ranges);
}

static struct registry *get_registry(struct process *process)
{
	static const struct attachment_type type = { sizeof(struct registry),
						     .invalidate = invalidate, .deinit = deinit };

	return attachment_get(&process->attachments, &type);
}

void registry_set_list(struct process *process, const u64 *words, size_t count)
{
	struct registry *registry = get_registry(process);
	size_t at = 0;

	while (count && at < registry->lists.count && registry->lists.items[at].bias != words[0])
		at++;
	if (!count || at == MAX_LISTS)
		return;
	if (at == registry->lists.count)
		vec_push(&registry->lists, (struct eval_list){ .bias = words[0] });
	registry->lists.items[at].functions.count = 0;
	vec_append(&registry->lists.items[at].functions, words + 1, count - 1);
	registry->is_current = false;
}

static size_t first_ending_after(const struct registry *registry, u64 address)
{
	return partition_point(registry->ranges.count, i, registry->ranges.items[i].end <= address);
}

const struct eval_range *eval_range_at(const struct registry *registry, u64 address)
{
	size_t at = first_ending_after(registry, address);

	if (at == registry->ranges.count || registry->ranges.items[at].start > address)
		return NULL;
	return &registry->ranges.items[at];
}

/* Adds the parts of @range that no earlier range covers. */
static void add_range(struct registry *registry, struct eval_range range)
{
	while (range.start < range.end) {
		size_t at = first_ending_after(registry, range.start);
		struct eval_range next = { .start = range.end, .end = range.end };

		if (at < registry->ranges.count)
			next = registry->ranges.items[at];
		if (next.start > range.start) {
			struct eval_range *piece = vec_splice(&registry->ranges, at, 0, 1);

			*piece = range;
			piece->end = min(range.end, next.start);
		}
		range.start = next.end;
	}
}

/* Adds the results of @query that lie in @mapping. @range gives their source and bias. */
static void add_results(struct registry *registry, const struct mapping *mapping, u64 query,
			struct eval_range range)
{
	struct mapped_file *file = mapping->file;
	const eval_part_list *parts = eval_parts_of(file);
	u64 address;

	vec_for_each(part, parts) {
		if (part->query != query || part->range.start == part->range.end ||
		    !binary_mapping_address(file->binary, mapping->offset,
					    mapping->end - mapping->start, &address))
			continue;
		range.start = max(part->range.start, address) - address + mapping->start;
		range.end = min(max(part->range.end, address) - address,
				mapping->end - mapping->start) +
			    mapping->start;
		range.kind = part->kind;
		range.file = file;
		range.function = part->function;
		add_range(registry, range);
	}
}

static void add_detected(struct registry *registry, const struct mapping *mapping,
			 bool wants_ranges)
{
	struct mapped_file *file = mapping->file;
	struct mapped_runtime found = { .runtime = runtime_of(file), .file = file };

	if (!found.runtime || !runtime_bias(found.runtime, mapping->start, mapping->end,
					    mapping->offset, &found.bias))
		return;
	if (!registry->runtimes.count ||
	    memcmp(vec_last(&registry->runtimes), &found, sizeof(found)))
		vec_push(&registry->runtimes, found);
	if (wants_ranges && !found.runtime->problem)
		add_results(registry, mapping, search_own_eval(file),
			    (struct eval_range){ .source = EVAL_DETECTED, .bias = found.bias });
}

static void add_listed(struct registry *registry, const struct process *process, u64 function)
{
	const struct mapping *mapping = mapping_at(&process->mappings, function);
	u64 query;

	if (!mapping || !mapping_file_address(mapping, function, &function))
		return;
	query = search_function(mapping->file, function);
	vec_for_each(other, &process->mappings)
		if (other->file == mapping->file)
			add_results(registry, other, query,
				    (struct eval_range){ .source = EVAL_LISTED });
}

/* A list counts only while the library that sent it is still mapped. */
static void add_list(struct registry *registry, const struct process *process,
		     const struct eval_list *list)
{
	vec_for_each(runtime, &registry->runtimes)
		if (runtime->bias == list->bias)
			vec_for_each(function, &list->functions)
				add_listed(registry, process, *function);
}

static void add_given(struct registry *registry, const struct process *process,
		      struct eval_search *search, size_t index)
{
	u32 pid = search->specs->items[index].pid;

	vec_for_each(mapping, &process->mappings)
		if (mapping->file && (!pid || pid == process->pid))
			add_results(registry, mapping, search_spec(search, index, mapping->file),
				    (struct eval_range){ .source = EVAL_GIVEN });
}

const struct registry *registry_of(struct process *process, struct eval_search *search)
{
	struct registry *registry = get_registry(process);

	if (registry->is_current)
		return registry;
	registry->is_current = true;
	registry->runtimes.count = registry->ranges.count = 0;

	vec_for_each(mapping, &process->mappings)
		add_detected(registry, mapping, search);
	if (!search)
		return registry;
	vec_for_each(list, &registry->lists)
		add_list(registry, process, list);
	for (size_t i = 0; i < search->specs->count; i++)
		add_given(registry, process, search, i);
	return registry;
}

enum eval_kind eval_kind_for(const struct eval_range *range, const struct mapped_runtime *mapped)
{
	bool lists_its_own = mapped->runtime->type->read_eval_list;

	if (!range || mapped->runtime->problem)
		return NOT_EVAL;
	if (range->source == EVAL_DETECTED)
		return range->file == mapped->file && range->bias == mapped->bias ? range->kind :
										    NOT_EVAL;
	if (range->source == EVAL_GIVEN)
		return MAYBE_EVAL;
	return lists_its_own ? EVAL : NOT_EVAL;
}

char *eval_range_name(const struct eval_range *range)
{
	const char *name = binary_function_name(range->file->binary, range->function);

	if (name)
		return xstrdup(name);
	return xasprintf("%s+0x%llx", base_name(range->file->path), range->function);
}
