// SPDX-License-Identifier: BSD-2-Clause
#include "runtime/pypy/greenlet.h"

#include "symbolize/string_users.h"

/* Two functions of the stacklets that greenlets run on, by their addresses in PyPy's file. */
struct stacklet_code {
	bool is_searched;
	struct range root;    /* g_initialstub(), which calls a new greenlet's function */
	struct range restore; /* g_restore_state(), which copies a saved stack back in */
};

/* Returns the function that has an assertion with @message, or an empty range. */
static struct range find_check(struct binary *binary, const struct symbol_table *symbols,
			       u64 neighbour, const char *message)
{
	struct range function = {};
	u64 users[MAX_STRING_USERS];
	range_list parts = {};

	if (find_string_users(binary, message, neighbour, users))
		find_function_parts(binary, symbols, users[0], &parts);
	if (parts.count)
		function = parts.items[0];
	vec_deinit(&parts);
	return function;
}

static void find_stacklet_code(const struct mapped_runtime *mapped, struct stacklet_code *code)
{
	struct binary *binary = mapped->file->binary;
	u64 eval = mapped->runtime->eval_function;
	struct symbol_table symbols;

	binary_list_symbols(binary, &symbols);
	code->root = find_check(binary, &symbols, eval, "we should not return here");
	code->restore = find_check(binary, &symbols, eval, "new_stack_pointer == g->stack_start");
	code->is_searched = true;
	symbol_table_deinit(&symbols);
}

/*
 * A walk that goes past a greenlet's root either fails, or finds more eval frames than the vmprof
 * stack has interpreted entries. One extra is normal: the innermost call may be starting or ending.
 */
static bool may_have_passed_root(const struct runtime_sample *sample, const struct walk *walk)
{
	long nr_unlisted = 0;

	vec_for_each(frame, &walk->frames)
		nr_unlisted += eval_range_at(sample->registry, frame->pc) != NULL;
	for (const struct interp_item *item = sample->items; item != sample->items_end; item++)
		nr_unlisted -= item->type == ITEM_ENTRY && !item->value;
	return walk->end == WALK_ENTRY ? sample->items && nr_unlisted > 1 : walk->frames.count;
}

/*
 * Finding the stacklet functions takes a tenth of a second, so it waits until a stack needs them.
 * g_initialstub() also performs switches. It is a greenlet's root only if it has called an eval
 * frame.
 */
bool pypy_cut_walk(const struct runtime_sample *sample, struct walk *walk)
{
	static const struct attachment_type type = { .size = sizeof(struct stacklet_code) };
	const struct mapped_runtime *mapped = sample->mapped;
	struct stacklet_code *code = attachment_get(&mapped->file->attachments, &type);

	if (!code->is_searched && !mapped->runtime->problem && sample->registry->ranges.count &&
	    may_have_passed_root(sample, walk))
		find_stacklet_code(mapped, code);
	for (size_t i = 0; code->root.end && i < walk->frames.count; i++) {
		u64 address = walk->frames.items[i].pc - mapped->bias;
		bool is_root = false;

		if (!range_holds(code->root, address, 1) && !range_holds(code->restore, address, 1))
			continue;
		for (size_t j = 0; j < i && range_holds(code->root, address, 1); j++)
			is_root |=
				eval_range_at(sample->registry, walk->frames.items[j].pc) != NULL;
		walk_cut(walk, i + 1, is_root ? WALK_ENTRY : WALK_BAD_RULE);
		walk->is_coroutine = false;
		return is_root;
	}
	return true;
}
