// SPDX-License-Identifier: BSD-2-Clause
#include "runtime/ruby/eval.h"

#include "frame.h"
#include "runtime/callees.h"
#include "runtime/runtime.h"

#define MIN_LOOP_SIZE (8 * KiB) /* the smallest vm_exec_core() seen is twice as large */
#define MIN_LOOP_FRAME 32

static u64 size_of(struct range range)
{
	return range.end - range.start;
}

/* The PLT can be as large as vm_exec_core(), but has no stack frame. */
static bool may_be_loop(const struct unwind_table *table, struct range code)
{
	for (u64 at = code.start; size_of(code) >= MIN_LOOP_SIZE && at < code.end; at += KiB) {
		const struct unwind_rule *rule = unwind_table_rule_at(table, at);

		if (rule->cfa_offset >= MIN_LOOP_FRAME || rule->cfa_reg == ARCH_REG_FP)
			return true;
	}
	return false;
}

/*
 * Returns the largest callee of @function that could be vm_exec_core(), or an empty range. No other
 * callee of vm_exec() comes near that size.
 */
static struct range find_loop(struct binary *binary, const struct unwind_table *table, u64 function)
{
	callee_list callees = find_callees(binary, table, function);
	struct range loop = {};

	vec_for_each(callee, &callees)
		if (!callee->is_tail_call && size_of(callee->code) > size_of(loop) &&
		    may_be_loop(table, callee->code))
			loop = callee->code;
	vec_deinit(&callees);
	return loop;
}

bool ruby_find_eval(struct binary *binary, u64 *function, u64 *loop)
{
	const struct unwind_table *table = binary_unwind_table(binary);
	callee_list callees;
	u64 best = 0;

	if (!table)
		return false;
	*loop = find_loop(binary, table, *function).start;
	if (*loop)
		return true;

	callees = find_callees(binary, table, *function);
	vec_for_each(callee, &callees) {
		struct range found = find_loop(binary, table, callee->code.start);
		u64 score = size_of(found) << (callee->is_tail_call ? 8 : 0);

		if (score <= best)
			continue;
		best = score;
		*function = callee->code.start;
		*loop = found.start;
	}
	vec_deinit(&callees);
	return best;
}

static const char *const plumbing[] = {
	/* Instructions, and calls of methods */
	"vm_*",
	"rb_vm_*",
	"jit_exec*",
	"rb_yjit_*",
	"call_cfunc_*",
	"ractor_safe_call_cfunc_*",
	"builtin_invoker*",
	"builtin_inline_*",
	"invoke_bf",
	"rb_funcall*",
	"rb_check_funcall*",
	"check_funcall_*",
	"rb_call*",
	"send_internal*",
	"method_missing",

	/* Blocks */
	"invoke_b*",
	"invoke_iseq_block_from_c",
	"rb_yield*",
	"yield_under",
	"rb_block_call*",
	"rb_lambda_call",
	"rb_iterate*",
	"iterate_method",
	"rb_proc_call*",
	"rb_iseq_eval*",
	"rb_protect",
	"rb_ensure",
	"rb_ec_ensure",
	"rb_*rescue2",
};

bool ruby_is_plumbing(const char *name)
{
	return symbol_matches(name, plumbing, ARRAY_SIZE(plumbing));
}
