/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The unwind rule for code that V8 generates. bpf/unwind/jit.h includes this file. */
#pragma once

#include "bpf/unwind/jit_frame.h"

/* The walker follows the frame pointers anyway, and alone can tell which code has no frame. */
UNWIND_INLINE bool v8_jit_rule(struct unwinder *u, const struct jit_runtime *jit,
			       struct unwind_rule *rule)
{
	rule->kind = UNWIND_BRIDGE;
	return true;
}
