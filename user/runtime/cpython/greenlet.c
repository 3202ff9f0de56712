// SPDX-License-Identifier: BSD-2-Clause
#include "runtime/cpython/greenlet.h"

#include "base/text.h"
#include "base/u64map.h"
#include "symbolize/binary.h"

#define UNKNOWN_COUNT ((size_t)-1)

enum greenlet_function {
	GREENLET_OTHER = 1, /* a u64map cannot store 0 */
	GREENLET_BOOTSTRAP, /* calls a greenlet's function, and is the greenlet's root */
	GREENLET_SWITCH,
	/* Before greenlet 2.0, the root is a static function that also starts the switch. */
	GREENLET_MAYBE_BOOTSTRAP,
};

/* Where a process has the code of the greenlet module. */
struct greenlet_module {
	bool is_current;
	struct range code;	 /* all 0 if the process has not loaded the module */
	struct u64map functions; /* caches function_at(), by address */
};

static void invalidate(void *state)
{
	struct greenlet_module *module = state;

	u64map_deinit(&module->functions);
	*module = (struct greenlet_module){};
}

/* Python imports a module by its file name, so that name identifies the module. */
static struct greenlet_module *find_module(struct process *process)
{
	static const struct attachment_type type = { sizeof(struct greenlet_module),
						     .invalidate = invalidate,
						     .deinit = invalidate };
	struct greenlet_module *module = attachment_get(&process->attachments, &type);

	for (size_t i = 0; !module->is_current && i < process->mappings.count; i++) {
		const struct mapping *mapping = &process->mappings.items[i];
		const char *name = mapping->file ? base_name(mapping->file->path) : "";

		if (has_prefix(name + (*name == '_'), "greenlet."))
			module->code = (struct range){ mapping->start, mapping->end };
	}
	module->is_current = true;
	return module;
}

static enum greenlet_function function_at(const struct process *process, u64 pc)
{
	const struct mapping *mapping = mapping_at(&process->mappings, pc);
	enum greenlet_function found = GREENLET_OTHER;
	struct location location = { .count = 1 };

	if (mapping && mapping_file_address(mapping, pc, &pc))
		binary_locate(mapping->file->binary, pc, false, &location);
	for (u32 i = 0; i < location.count; i++) {
		const char *name = location.frames[i].name ?: "";

		if (strstr(name, "slp_") || strstr(name, "g_switchstack"))
			return GREENLET_SWITCH;
		if (strstr(name, "inner_bootstrap"))
			found = GREENLET_BOOTSTRAP;
		else if (!i && (!*name || strstr(name, "g_initialstub")))
			found = GREENLET_MAYBE_BOOTSTRAP;
	}
	return found;
}

/* Counts the eval calls that have Python frames. All of them belong to the running greenlet. */
static size_t count_eval_calls(const struct runtime_sample *sample)
{
	size_t count = 0;

	if (!sample->items)
		return UNKNOWN_COUNT;
	for (const struct interp_item *item = sample->items; item != sample->items_end; item++) {
		if (item->type == ITEM_FAILED)
			return UNKNOWN_COUNT;
		count += item->type == ITEM_ENTRY;
	}
	return count;
}

bool cpython_cut_walk(const struct runtime_sample *sample, struct walk *walk)
{
	struct greenlet_module *module = find_module(sample->process);
	size_t nr_evals = 0;

	for (size_t i = 0; module->code.end && i < walk->frames.count; i++) {
		u64 pc = walk->frames.items[i].pc;
		const struct eval_range *eval = eval_range_at(sample->registry, pc);
		enum greenlet_function function;
		struct u64map_slot *slot;
		bool is_root;

		nr_evals += eval && eval->kind == EVAL;
		if (!range_holds(module->code, pc, 1))
			continue;
		slot = u64map_insert(&module->functions, pc);
		function = slot->value = slot->value ?: function_at(sample->process, pc);
		if (function == GREENLET_OTHER ||
		    (function == GREENLET_MAYBE_BOOTSTRAP && nr_evals < count_eval_calls(sample)))
			continue;
		/* An uncertain frame is the root if it has called all of the Python frames. */
		is_root = function == GREENLET_BOOTSTRAP ||
			  (function == GREENLET_MAYBE_BOOTSTRAP && nr_evals);
		walk_cut(walk, i + 1, is_root ? WALK_ENTRY : WALK_BAD_RULE);
		walk->is_coroutine = false;
		return function != GREENLET_SWITCH;
	}
	return true;
}
