// SPDX-License-Identifier: BSD-2-Clause
#include "runtime/cpython/greenlet.h"

#include "runtime/registry.h"

#define UNKNOWN_COUNT ((size_t)-1)

enum greenlet_function {
	GREENLET_OTHER,
	GREENLET_BOOTSTRAP, /* calls a greenlet's function, and is its root */
	GREENLET_SWITCH,
	/* Before greenlet 2.0, the root is a static function that also starts the switch. */
	GREENLET_MAYBE_BOOTSTRAP,
};

static enum greenlet_function function_at(struct symbolizer *symbolizer, struct process *process,
					  u64 pc)
{
	struct frame_run run = name_native(symbolizer, process, pc);
	enum greenlet_function found = GREENLET_OTHER;

	for (u32 i = 0; i < run.count; i++) {
		const struct frame *frame = profile_frame(symbolizer->profile, run.frames[i]);
		const char *name = profile_string(symbolizer->profile, frame->name);

		if (strstr(name, "slp_") || strstr(name, "g_switchstack"))
			return GREENLET_SWITCH;
		if (strstr(name, "inner_bootstrap"))
			found = GREENLET_BOOTSTRAP;
		else if (!i && (strstr(name, "g_initialstub") || strstr(name, "+0x")))
			found = GREENLET_MAYBE_BOOTSTRAP;
	}
	return found;
}

/* The calls of CPython's eval function that have frames, which are all the running greenlet's. */
static size_t count_eval_calls(const struct sample *sample)
{
	const struct interp_item *item = sample_items(sample), *end = item + sample->nr_items;
	size_t count = 0;

	while (item < end && (item->type != ITEM_RUNTIME || item->detail != RUNTIME_CPYTHON))
		item++;
	if (item == end)
		return UNKNOWN_COUNT;
	while (++item < end && item->type != ITEM_RUNTIME) {
		if (item->type == ITEM_FAILED)
			return UNKNOWN_COUNT;
		count += item->type == ITEM_ENTRY;
	}
	return count;
}

static bool cut_at_module(struct walk *walk, struct symbolizer *symbolizer, struct process *process,
			  const struct sample *sample)
{
	struct range module = registry_greenlet_code(process);
	size_t nr_evals = 0;

	for (size_t i = 0; module.end && i < walk->frames.count; i++) {
		u64 pc = walk->frames.items[i].pc;
		const struct eval_range *eval = eval_range_at(process->registry, pc);
		enum greenlet_function function;
		bool is_root;

		nr_evals += eval && eval->kind == EVAL;
		if (pc < module.start || pc >= module.end)
			continue;
		function = function_at(symbolizer, process, pc);
		if (function == GREENLET_OTHER ||
		    (function == GREENLET_MAYBE_BOOTSTRAP && nr_evals < count_eval_calls(sample)))
			continue;
		/* What has called all of a greenlet's Python frames is its root. */
		is_root = function == GREENLET_BOOTSTRAP ||
			  (function == GREENLET_MAYBE_BOOTSTRAP && nr_evals);
		walk_cut(walk, i + 1, is_root ? WALK_ENTRY : WALK_BAD_RULE);
		walk->is_coroutine = false;
		return function != GREENLET_SWITCH;
	}
	return true;
}

/*
 * Beyond a greenlet's root, a walk either fails or meets eval frames that the interpreter has not
 * listed. The innermost may be starting or ending.
 */
static bool may_have_passed_root(const struct walk *walk, const struct registry *registry,
				 const struct sample *sample)
{
	const struct interp_item *items = sample_items(sample);
	long nr_unlisted = 0;

	vec_for_each(frame, &walk->frames)
		nr_unlisted += eval_range_at(registry, frame->pc) != NULL;
	for (size_t i = 0; i < sample->nr_items; i++)
		nr_unlisted -= items[i].type == ITEM_ENTRY && !items[i].value;
	return walk->end == WALK_ENTRY ? sample->nr_items && nr_unlisted > 1 : walk->frames.count;
}

/*
 * PyPy has greenlets built in. Finding their code takes a tenth of a second, so it is put off until
 * a stack needs it. Their root also runs a switch, and then has no eval frame below it.
 */
static bool cut_at_runtime(struct walk *walk, const struct registry *registry,
			   const struct mapped_runtime *mapped, const struct sample *sample)
{
	const struct runtime *runtime = mapped->file->runtime;
	const struct greenlet_code *code = &runtime->greenlets;

	if (runtime->type->find_greenlets && !runtime->problem && !code->root.end &&
	    may_have_passed_root(walk, registry, sample))
		search_greenlets(mapped->file);
	for (size_t i = 0; code->root.end && i < walk->frames.count; i++) {
		u64 address = walk->frames.items[i].pc - mapped->bias;
		bool is_root = false;

		if (!range_holds(code->root, address, 1) && !range_holds(code->restore, address, 1))
			continue;
		for (size_t j = 0; j < i && range_holds(code->root, address, 1); j++)
			is_root |= eval_range_at(registry, walk->frames.items[j].pc) != NULL;
		walk_cut(walk, i + 1, is_root ? WALK_ENTRY : WALK_BAD_RULE);
		walk->is_coroutine = false;
		return is_root;
	}
	return true;
}

bool greenlet_cut_walk(struct walk *walk, struct symbolizer *symbolizer, struct process *process,
		       const struct sample *sample)
{
	if (!cut_at_module(walk, symbolizer, process, sample))
		return false;
	vec_for_each(runtime, &process->registry->runtimes)
		if (process->registry->is_current &&
		    !cut_at_runtime(walk, process->registry, runtime, sample))
			return false;
	return true;
}
