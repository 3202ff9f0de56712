/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The walk of the frames that an interpreter lists through bpfprof.h. */
#pragma once

#include "bpf/interp.h"

static __always_inline bool walk_registered(struct scratch *scratch)
{
	return false;
}
