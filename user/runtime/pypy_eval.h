/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Finds the function that PyPy runs each interpreted call through, __vmprof_eval_vmprof(), by what
 * it does: it loads an ID from a code object, allocates an entry of 24 bytes, and links that into
 * the thread's locals.
 */
#pragma once

#include "base/types.h"

struct binary;

/* How much of the code before and after an address pypy_is_eval_site() looks at. */
#define PYPY_SITE_MARGIN 160

/* Whether that allocation is at @code, in a file for @machine. */
bool pypy_is_eval_site(u16 machine, const u8 *code);

/* For struct runtime_type. False unless there is exactly one such function. */
bool pypy_find_eval(struct binary *binary, u64 *function, u64 *loop);
