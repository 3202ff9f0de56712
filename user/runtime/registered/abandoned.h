/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Finds the bpfprof_frames that longjmp() or an exception has left on a thread's list. This is
 * needed for frames that are not local variables of the function that called bpfprof_enter(), the
 * entering function, since those do not end when that function does.
 *
 * Such a frame may outlive its entering function, if that is only a helper. But it cannot outlive
 * its owner: the call of an eval function, or of a wrapper around one, that entered the frame or
 * called the helper.
 */
#pragma once

#include "runtime/splice.h"

/* Returns whether frame @i has the same return address as the function that entered @group. */
static inline bool has_return_address_of(const struct native_stack *stack, size_t i,
					 const struct splice_group *group)
{
	return i + 1 < stack->count && (u32)(stack->frames[i + 1].pc + 1) == group->return_address;
}

/* Sets @at to SPLICE_NOWHERE in the abandoned groups. @at must start as 0 in all groups. */
void registered_find_abandoned(const struct splice *splice);
