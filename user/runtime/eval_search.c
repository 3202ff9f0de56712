// SPDX-License-Identifier: BSD-2-Clause
#include "runtime/eval_search.h"

#include "base/edit_distance.h"
#include "base/log.h"
#include "base/text.h"

/* Any other query is the address of a function. */
#define QUERY_OWN (~0ULL)
#define QUERY_COLLECTOR (~1ULL)
#define QUERY_SPEC(index) (~2ULL - (index))

void eval_search_init(struct eval_search *search, const eval_spec_list *specs)
{
	*search = (struct eval_search){ specs, xcalloc(specs->count, sizeof(*search->results)) };
}

void eval_search_deinit(struct eval_search *search)
{
	for (size_t i = 0; search->specs && i < search->specs->count; i++)
		for (size_t j = 0; j < MAX_NEAR_MISSES; j++)
			free(search->results[i].near[j].name);
	free(search->results);
}

static void free_parts(void *parts)
{
	vec_deinit((eval_part_list *)parts);
}

eval_part_list *eval_parts_of(struct mapped_file *file)
{
	static const struct attachment_type type = { sizeof(eval_part_list), .deinit = free_parts };

	return attachment_get(&file->attachments, &type);
}

static bool is_new_query(struct mapped_file *file, u64 query)
{
	eval_part_list *parts = eval_parts_of(file);

	vec_for_each(part, parts)
		if (part->query == query)
			return false;
	vec_push(parts, (struct eval_part){ .query = query });
	return file->binary;
}

static void add_function(struct mapped_file *file, const struct symbol_table *symbols, u64 query,
			 u64 address, enum eval_kind kind)
{
	range_list parts = {};

	find_function_parts(file->binary, symbols, address, &parts);
	vec_for_each(part, &parts)
		vec_push(eval_parts_of(file),
			 (struct eval_part){ query, parts.items->start, *part, kind });
	vec_deinit(&parts);
}

static void add_if_eval_part(const char *name, struct range range, void *context)
{
	struct mapped_file *file = context;

	if (runtime_of(file)->type->is_eval_part(name))
		vec_push(eval_parts_of(file),
			 (struct eval_part){ QUERY_OWN, range.start, range, MAYBE_EVAL });
}

static void add_collector(struct mapped_file *file, const struct symbol_table *symbols)
{
	range_list parts = {};

	runtime_of(file)->type->find_collector(file->binary, symbols,
					       runtime_of(file)->eval_function, &parts);
	if (!parts.count)
		log_warning("%s: its garbage collector was not found, so no stack shows [gc]",
			    file->path);
	vec_for_each(part, &parts) {
		log_debug("%s: the garbage collector has %#llx-%#llx", file->path, part->start,
			  part->end);
		vec_push(eval_parts_of(file),
			 (struct eval_part){ .query = QUERY_COLLECTOR, .range = *part });
	}
	vec_deinit(&parts);
}

u64 search_own_eval(struct mapped_file *file)
{
	const struct runtime_type *type = runtime_of(file)->type;
	u64 function = runtime_of(file)->eval_function, loop = 0;
	struct symbol_table symbols;

	if ((!function && !type->find_collector) || !is_new_query(file, QUERY_OWN))
		return QUERY_OWN;
	if (type->find_eval && !type->find_eval(file->binary, &function, &loop)) {
		runtime_of(file)->problem = "its eval function cannot be found";
		return QUERY_OWN;
	}
	binary_list_symbols(file->binary, &symbols);
	if (function)
		add_function(file, &symbols, QUERY_OWN, function, EVAL);
	if (loop)
		add_function(file, &symbols, QUERY_OWN, loop, MAYBE_EVAL);
	if (type->is_eval_part)
		symbol_table_for_each(&symbols, add_if_eval_part, file);
	if (type->find_collector)
		add_collector(file, &symbols);
	symbol_table_deinit(&symbols);
	return QUERY_OWN;
}

bool is_in_collector(struct mapped_file *file, u64 address)
{
	const eval_part_list *parts = eval_parts_of(file);

	vec_for_each(part, parts)
		if (part->query == QUERY_COLLECTOR && range_holds(part->range, address, 1))
			return true;
	return false;
}

u64 search_function(struct mapped_file *file, u64 address)
{
	struct symbol_table symbols;

	if (!is_new_query(file, address))
		return address;
	binary_list_symbols(file->binary, &symbols);
	add_function(file, &symbols, address, address, EVAL);
	symbol_table_deinit(&symbols);
	return address;
}

struct symbol_search {
	struct mapped_file *file;
	u64 query;
	const char *wanted;
	struct spec_result *result;
	struct symbol_table symbols;
};

static void note_near_miss(struct spec_result *result, const char *wanted, const char *name)
{
	struct near_miss *near = result->near;
	size_t length = strlen(wanted), limit = 1 + length / 4, distance = limit + 1, at = 0;

	if (length >= 3 && strcasestr(name, wanted))
		distance = limit;
	else if (strlen(name) + limit - length <= 2 * limit)
		distance = edit_distance(wanted, name);
	if (distance > limit)
		return;
	for (; at < MAX_NEAR_MISSES && near[at].name && near[at].distance <= distance; at++)
		if (!strcmp(near[at].name, name))
			return;
	if (at == MAX_NEAR_MISSES)
		return;
	free(near[MAX_NEAR_MISSES - 1].name);
	memmove(near + at + 1, near + at, (MAX_NEAR_MISSES - 1 - at) * sizeof(*near));
	near[at] = (struct near_miss){ xstrdup(name), distance };
}

/* A compiler's clone of a function, such as run.constprop.0, counts as that function. */
static bool is_name_of(const char *name, const char *wanted)
{
	return has_prefix(name, wanted) && strchr(".", name[strlen(wanted)]);
}

static void try_symbol(const char *name, struct range range, void *context)
{
	struct symbol_search *search = context;
	const char *wanted = search->wanted, *colon = strrchr(wanted, ':');
	bool matches = is_name_of(name, wanted) && !strstr(name, ".cold");

	/* Demangling is slow, so a symbol must first contain the last part of the wanted name. */
	if (!matches && (has_prefix(name, "_Z") || has_prefix(name, "_R")) &&
	    strstr(name, colon ? colon + 1 : wanted)) {
		name = binary_function_name(search->file->binary, range.start);
		matches = name && !strcmp(name, wanted);
	}
	if (matches)
		add_function(search->file, &search->symbols, search->query, range.start, EVAL);
	else if (name)
		note_near_miss(search->result, wanted, name);
	search->result->matched |= matches;
}

u64 search_spec(struct eval_search *search, size_t index, struct mapped_file *file)
{
	const struct eval_spec *spec = &search->specs->items[index];
	u64 query = QUERY_SPEC(index);

	if (!eval_spec_names_file(spec, file->path) || !is_new_query(file, query))
		return query;
	if (spec->symbol) {
		struct symbol_search by_name = { file, query, spec->symbol,
						 .result = &search->results[index] };

		binary_list_symbols(file->binary, &by_name.symbols);
		symbol_table_for_each(&by_name.symbols, try_symbol, &by_name);
		symbol_table_deinit(&by_name.symbols);
	} else {
		vec_push(eval_parts_of(file),
			 (struct eval_part){ query, spec->range.start, spec->range, EVAL });
		search->results[index].matched = true;
	}
	return query;
}

static void warn_of_no_match(const struct eval_spec *spec, const struct spec_result *result)
{
	struct error hint = {};

	for (size_t i = 0; i < MAX_NEAR_MISSES && result->near[i].name; i++)
		error_format(&hint, 0, "%s%s%s", hint.message,
			     i ? ", " : "; near misses: ", result->near[i].name);
	if (!*hint.message && spec->symbol)
		error_format(&hint, 0, "; for a stripped file, give FILE:0xSTART-0xEND");
	log_warning("--eval-func %s matches nothing that the target has mapped%s", spec->text,
		    hint.message);
}

/* The files of a process that was never sampled have not been searched yet. */
static void search_process(struct eval_search *search, size_t index, const struct process *process)
{
	u32 pid = search->specs->items[index].pid;

	vec_for_each(mapping, &process->mappings)
		if (mapping->file && !search->results[index].matched &&
		    (!pid || pid == process->pid))
			search_spec(search, index, mapping->file);
}

void eval_search_finish(struct eval_search *search, const struct process_table *processes)
{
	for (size_t i = 0; i < search->specs->count; i++) {
		u64map_for_each(slot, &processes->by_pid)
			search_process(search, i, slot->pointer);
		if (!search->results[i].matched)
			warn_of_no_match(&search->specs->items[i], &search->results[i]);
	}
}
