/* SPDX-License-Identifier: BSD-2-Clause */
/* The functions that a native function calls or jumps to directly, found without symbols. */
#pragma once

#include "base/vec.h"
#include "symbolize/binary.h"
#include "symbolize/unwind/table.h"

struct callee {
	struct range code;
	bool is_tail_call;
};

typedef VEC(struct callee) callee_list;

/* @function and the result are addresses in the file. The caller frees the list. */
callee_list find_callees(struct binary *binary, const struct unwind_table *table, u64 function);
