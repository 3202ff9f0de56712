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

/* Sets @at to SPLICE_NOWHERE in those groups. It is 0 in all to begin with. */
void registered_find_abandoned(const struct splice *splice);
