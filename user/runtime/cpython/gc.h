/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Finding the code of CPython's cycle collector. Every collection runs inside one native function,
 * so that function's frame says which thread collects, and which frames are its finalizers'. The
 * interpreter's own flag says neither.
 */
#pragma once

#include "symbolize/function_parts.h"

/* Adds the parts of that function, and of the compiler's copies of it, to @parts. */
void cpython_find_collector(struct binary *binary, const struct symbol_table *symbols,
			    u64 eval_function, range_list *parts);
