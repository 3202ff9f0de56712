// SPDX-License-Identifier: BSD-2-Clause
#include "process/walk.h"

#include "frame.h"
#include "symbolize/binary.h"
#include "symbolize/unwind/table.h"

void walk_cut(struct walk *walk, size_t count, enum walk_end end)
{
	if (count < walk->frames.count)
		walk->end_sp = walk->frames.items[count].sp;
	walk->frames.count = count;
	walk->end = end;
}

/*
 * Cuts off frame @index too. If that is the leaf, which did run, it stays as a frame with no name.
 */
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
	for (size_t i = 0; i < walk->frames.count; i++) {
		const struct mapping *mapping = mapping_at(mappings, walk->frames.items[i].pc);

		if (!mapping || mapping->since > time)
			cut_before(walk, i, mapping ? WALK_REMAPPED : WALK_NOT_CODE);
		else if (i < nr_kernel_steps && mapping->since > as_of)
			walk_cut(walk, i + 1, WALK_REMAPPED);
	}
}
