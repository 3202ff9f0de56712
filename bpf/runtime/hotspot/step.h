/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The unwind rule for code that HotSpot generates. bpf/unwind/jit.h includes this file. */
#pragma once

#include "bpf/unwind/jit_frame.h"

/* Nothing on the stack marks a compiled frame, so the walker has to find the way across. */
UNWIND_INLINE bool hotspot_jit_rule(struct unwinder *u, const struct jit_runtime *jit,
				    struct unwind_rule *rule)
{
	rule->kind = UNWIND_BRIDGE;
	return true;
}
