/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Finds the function that PyPy runs each interpreted call through, __vmprof_eval_vmprof(), by what
 * it does: it is short, allocates an entry of 24 bytes, and fills that with a kind and the ID of
 * its frame's code object. Compilers put those steps in any order.
 */
#pragma once

#include "base/types.h"

struct binary;

/* Whether the function at @code, in a file for @machine, does what goes with that allocation. */
bool pypy_makes_entry(u16 machine, const u8 *code, size_t size);

/* For struct runtime_type. False unless there is exactly one such function. */
bool pypy_find_eval(struct binary *binary, u64 *function, u64 *loop);
