/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Where the frames that a program enters through bpfprof.h go in the native stack. A group's anchor
 * is an address in the function that entered it, which may be any function, and may have returned.
 * A group is local if it ended with that function, even if the program never said so.
 */
#pragma once

#include "runtime/splice.h"

/* Whether frame @i returns to where the function that entered @group would. */
static inline bool returns_like_enterer(const struct native_stack *stack, size_t i,
					const struct splice_group *group)
{
	return i + 1 < stack->count && (u32)(stack->frames[i + 1].pc + 1) == group->return_address;
}

bool registered_splice(struct splice *splice);
