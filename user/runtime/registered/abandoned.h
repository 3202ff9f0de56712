/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Finds the frames of bpfprof.h that longjmp() or an exception has left on a thread's list, when
 * they are no local variables of the function that entered them, and so did not go with it.
 *
 * Such a frame may outlive that function, if it is only a helper. But it does not outlive the call
 * of an eval function, or of a wrapper around one, that entered it or called the helper.
 */
#pragma once

#include "runtime/splice.h"

struct process;

/* Sets is_abandoned in those groups. */
void registered_find_abandoned(const struct process *process, const struct native_stack *stack,
			       struct splice_group *groups, size_t count);
