// SPDX-License-Identifier: BSD-2-Clause
#include "runtime/callees.h"

#include "decode.h"
#include "frame.h"

#define MAX_SEARCHED (64 * KiB) /* bytes of one function */
#define MAX_CALLEES 256

/* Bytes that only look like a call hardly ever lead to the very start of a function. */
static void add_callee(const struct unwind_table *table, u64 target, bool is_tail_call,
		       callee_list *callees)
{
	struct range code;

	if (target && callees->count < MAX_CALLEES &&
	    unwind_table_function_at(table, target, &code.start, &code.end) &&
	    target - code.start <= ARCH_LOCAL_ENTRY_OFFSET)
		vec_push(callees, (struct callee){ code, is_tail_call });
}

callee_list find_callees(struct binary *binary, const struct unwind_table *table, u64 function)
{
	callee_list callees = {};
	u8 *bytes __free = NULL;
	struct range code;
	size_t size;

	if (!unwind_table_function_at(table, function, &code.start, &code.end))
		return callees;
	size = min(code.end - code.start, MAX_SEARCHED);
	bytes = xcalloc(size + sizeof(u64), 1);
	if (!binary_read_address(binary, code.start, bytes, size))
		return callees;
	for (size_t at = 0; at < size; at += ARCH_INSN_ALIGNMENT) {
		u64 insn;

		memcpy(&insn, bytes + at, sizeof(insn));
		add_callee(table, arch_call_target(insn, code.start + at), false, &callees);
		add_callee(table, arch_jump_target(insn, code.start + at), true, &callees);
	}
	return callees;
}
