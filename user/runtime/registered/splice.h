/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The splice rule for the frames that a program enters through bpfprof.h. A group's anchor is an
 * address in the native frame of its entering function, which called bpfprof_enter(). That may be
 * any function, and may have returned. A group is local if its frames are local variables of that
 * function, and so end with it even if the program never calls bpfprof_leave().
 */
#pragma once

#include "runtime/splice.h"

bool registered_splice(struct splice *splice);
