// SPDX-License-Identifier: BSD-2-Clause
#include "record/walk.h"

#include <sys/mman.h>
#include <sys/uio.h>

#include "frame.h"
#include "runtime/runtime.h"
#include "symbolize/binary.h"
#include "symbolize/unwind/table.h"

#define MAX_ZJIT_CANDIDATES 16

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

	if (!mapping || !mapping->file || !mapping->file->binary)
		return address == u->first->regs.pc ? u->first->code : 0;
	return binary_code_at(mapping->file->binary, mapping_file_offset(mapping, address));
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

#include "bpf/unwind/choose.h"
#include "bpf/unwind/go_step.h"
#include "bpf/unwind/jit.h"

/* A kernel with 52-bit addresses keeps to 48 unless mmap() is given a higher hint, as by PyPy. */
u64 walk_probe_far_bits(void)
{
	void *page = mmap((void *)(1ULL << 51), 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (page == MAP_FAILED)
		return 0;
	munmap(page, 1);
	return (uintptr_t)page >> 48 ? 0xfULL << 48 : 0;
}

/* ZJIT's memory starts with the code by which it is entered. If the process has gone, say no. */
static bool runs_zjit(u32 pid, const mapping_list *mappings)
{
	u64 code, end = 0, nr_tried = 0;

	vec_for_each(mapping, mappings) {
		struct iovec here = { &code, sizeof(code) };
		struct iovec there = { (void *)(uintptr_t)mapping->start, sizeof(code) };

		if (mapping->file)
			continue;
		if (mapping->start != end && nr_tried++ < MAX_ZJIT_CANDIDATES &&
		    process_vm_readv(pid, &here, 1, &there, 1, 0) == sizeof(code) &&
		    code == ARCH_ZJIT_FIRST_CODE)
			return true;
		end = mapping->end;
	}
	return false;
}

struct jit_runtime walk_find_jit(u32 pid, const mapping_list *mappings)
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
	if (ARCH_ZJIT_FIRST_CODE && jit.frames == JIT_FRAMES_YJIT && runs_zjit(pid, mappings))
		jit.frames = JIT_FRAMES_ZJIT;
	return jit;
}

void walk_resume(struct walk *walk, const struct unwind_state *state, const stack_copy *stack,
		 u32 pid, const mapping_list *mappings, u32 max_depth)
{
	struct unwinder u = {
		.state = *state,
		.first = state,
		.stack = stack,
		.mappings = mappings,
		.jit = walk_find_jit(pid, mappings),
	};
	struct unwind_rule rule;

	walk->end = WALK_ON;
	while (!walk->end && walk->frames.count < max_native_frames(max_depth, u.jit.frames)) {
		unwind_undo_return_probe(&u.state);
		unwind_choose_rule(&u, &rule); /* every table is at hand here */
		if (rule.kind & UNWIND_GENERATED)
			unwind_jit_rule(&u, &rule);
		if (rule.kind == UNWIND_GO)
			walk->end = unwind_go_step(&u, &rule, vec_extend(&walk->frames, 1));
		else
			walk->end = unwind_step(&u, &rule, vec_extend(&walk->frames, 1));
	}
	if (!walk->end)
		walk->end = WALK_DEPTH;
}

void walk_cut(struct walk *walk, size_t count, enum walk_end end)
{
	if (count < walk->frames.count)
		walk->end_sp = walk->frames.items[count].sp;
	walk->frames.count = count;
	walk->end = end;
}

/* The leaf did run, wherever it is, so it stays as a frame that has no name. */
static void cut_before(struct walk *walk, size_t index, enum walk_end end)
{
	walk->frames.items[index].pc = 0;
	walk_cut(walk, index ?: 1, end);
}

/*
 * A coroutine that is started by a return seems to have been called from its own first instruction.
 * Such a root is the only frame with no call before it, so its address alone is aligned.
 */
void walk_drop_false_root(struct walk *walk, const mapping_list *mappings)
{
	const struct native_frame *root;
	const struct mapping *mapping;
	const struct unwind_table *table;
	u64 address, start, end;

	if (!ARCH_OPENING_LEAD || walk->end != WALK_ENTRY || walk->frames.count < 2)
		return;
	root = vec_last(&walk->frames);
	mapping = root->pc % ARCH_INSN_ALIGNMENT ? NULL : mapping_at(mappings, root->pc);
	if (!mapping || !mapping->file || !mapping->file->binary ||
	    !mapping_file_address(mapping, root->pc, &address))
		return;
	table = binary_unwind_table(mapping->file->binary);
	if (table && unwind_table_function_at(table, address, &start, &end) &&
	    root[-1].pc - root->pc < end - address)
		walk->frames.count--;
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
			walk_cut(walk, i + 1, WALK_REMAPPED);
	}
}
