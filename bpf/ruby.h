/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The walk of a thread's Ruby frames. */
#pragma once

#include "bpf/interp.h"

static __always_inline bool walk_ruby(struct scratch *scratch)
{
	return false;
}
