/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The splice rule for the frames that a program enters through bpfprof.h. A group's anchor is an
 * address in the native frame of its entering function, which called bpfprof_enter(). That may be
 * any function, and may have returned. A group is local if its frames are local variables of that
 * function, and so end with it even if the program never calls bpfprof_leave().
 */
#pragma once

#include "runtime/splice.h"

/* Returns whether frame @i has the same return address as the function that entered @group. */
static inline bool has_return_address_of(const struct native_stack *stack, size_t i,
					 const struct splice_group *group)
{
	return i + 1 < stack->count && (u32)(stack->frames[i + 1].pc + 1) == group->return_address;
}

bool registered_splice(struct splice *splice);
