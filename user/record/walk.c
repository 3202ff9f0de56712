// SPDX-License-Identifier: BSD-2-Clause
#include "record/walk.h"

#include "frame.h"
#include "runtime/runtime.h"
#include "symbolize/binary.h"
#include "symbolize/unwind_table.h"

struct unwinder {
	struct unwind_state state;
	const struct unwind_state *first; /* as BPF left it */
	const stack_copy *stack;
	const mapping_list *mappings;
	struct jit_runtime jit;
	struct arch_signal_context signal_context;
};

static bool read_stack(const stack_copy *stack, u64 address, void *buffer, size_t size)
{
	size_t index = partition_point(stack->count, i,
				       stack->items[i].address + stack->items[i].size <= address);

	for (size_t done = 0; done < size; index++) {
		size_t offset, piece;

		if (index == stack->count)
			return false;
		offset = address + done - stack->items[index].address;
		if (offset >= stack->items[index].size)
			return false;
		piece = min(size - done, stack->items[index].size - offset);
		memcpy((char *)buffer + done, stack->items[index].bytes + offset, piece);
		done += piece;
	}
	return true;
}

static bool unwind_read(struct unwinder *u, u64 address, u64 *value)
{
	return read_stack(u->stack, address, value, sizeof(*value));
}

static bool unwind_read_signal_context(struct unwinder *u, u64 address)
{
	return read_stack(u->stack, address, &u->signal_context, sizeof(u->signal_context));
}

/* From the file, since the process may have gone. */
static u64 unwind_read_code(struct unwinder *u, u64 address)
{
	const struct mapping *mapping = mapping_at(u->mappings, address);
	u64 code;

	if (!mapping || !mapping->file || !mapping->file->binary)
		return address == u->first->regs.pc ? u->first->code : 0;
	if (!binary_read(mapping->file->binary, mapping_file_offset(mapping, address), &code,
			 sizeof(code)))
		return 0;
	return code;
}

static enum jit_frames unwind_jit_frames(struct unwinder *u)
{
	return u->jit.frames;
}

static u64 unwind_read_runtime_code(struct unwinder *u, u64 address)
{
	return address - u->jit.start < u->jit.size ? unwind_read_code(u, address) : 0;
}

static bool unwind_table_rule(struct unwinder *u, u64 address, struct unwind_rule *rule)
{
	const struct mapping *mapping = mapping_at(u->mappings, address);
	const struct unwind_table *table;

	*rule = (struct unwind_rule){ .kind = UNWIND_NONE };
	if (!mapping || !mapping->file || !mapping->file->binary) {
		rule->kind = u->jit.frames ? UNWIND_GENERATED : UNWIND_NONE;
		return true;
	}
	mapping->file->unwound = true;
	table = binary_unwind_table(mapping->file->binary);
	if (table && mapping_file_address(mapping, address, &address))
		*rule = *unwind_table_rule_at(table, address);
	return true;
}

#include "bpf/unwind_choose.h"
#include "bpf/unwind_jit.h"

struct jit_runtime walk_find_jit(const mapping_list *mappings)
{
	const struct mapped_file *file = NULL;
	struct jit_runtime jit = {};

	vec_for_each(mapping, mappings) {
		if (HAS_JIT_RULES && !file && mapping->file && mapping->file->runtime &&
		    mapping->file->runtime->jit_frames) {
			file = mapping->file;
			jit.start = mapping->start;
			jit.frames = file->runtime->jit_frames;
		}
		if (file && mapping->file == file && mapping->end - jit.start <= 0xffffffff)
			jit.size = mapping->end - jit.start;
	}
	return jit;
}

void walk_resume(struct walk *walk, const struct unwind_state *state, const stack_copy *stack,
		 const mapping_list *mappings, u32 max_depth)
{
	struct unwinder u = {
		.state = *state,
		.first = state,
		.stack = stack,
		.mappings = mappings,
		.jit = walk_find_jit(mappings),
	};
	struct unwind_rule rule;

	walk->end = WALK_ON;
	while (!walk->end && walk->frames.count < max_depth && unwind_choose_rule(&u, &rule)) {
		if (rule.kind & UNWIND_GENERATED)
			unwind_jit_rule(&u, &rule);
		walk->end = unwind_step(&u, &rule, vec_extend(&walk->frames, 1));
	}
	if (!walk->end)
		walk->end = WALK_DEPTH;
}

static void cut(struct walk *walk, size_t count, enum walk_end end)
{
	walk->frames.count = count;
	walk->end = end;
}

/* The leaf did run, wherever it is, so it stays as a frame that has no name. */
static void cut_before(struct walk *walk, size_t index, enum walk_end end)
{
	walk->frames.items[index].pc = 0;
	cut(walk, index ?: 1, end);
}

void walk_verify(struct walk *walk, const mapping_list *mappings, size_t nr_kernel_steps, u64 as_of,
		 u64 time)
{
	const struct mapping *mapping = NULL;

	for (size_t i = 0; i < walk->frames.count; i++) {
		u64 pc = walk->frames.items[i].pc;

		if (!mapping || pc < mapping->start || pc >= mapping->end)
			mapping = mapping_at(mappings, pc);
		if (!mapping || mapping->since > time)
			cut_before(walk, i, mapping ? WALK_REMAPPED : WALK_NOT_CODE);
		else if (i < nr_kernel_steps && mapping->since > as_of)
			cut(walk, i + 1, WALK_REMAPPED);
	}
}
