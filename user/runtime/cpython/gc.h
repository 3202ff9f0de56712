/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Finds the code of CPython's cycle collector. Every collection runs inside one native function, so
 * a frame of that function shows which thread is collecting, and which frames are finalizers. The
 * interpreter's own "collecting" flag shows neither.
 */
#pragma once

#include "symbolize/function_parts.h"

/* Adds the code of that function, and of the compiler's clones of it, to @parts. */
void cpython_find_collector(struct binary *binary, const struct symbol_table *symbols,
			    u64 eval_function, range_list *parts);
