/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The walk of a thread's PyPy frames. */
#pragma once

#include "bpf/interp.h"

static __always_inline bool walk_pypy(struct scratch *scratch)
{
	return false;
}
