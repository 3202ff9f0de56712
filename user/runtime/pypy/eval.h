/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Finds __vmprof_eval_vmprof(), through which PyPy runs every interpreted call, in a stripped file.
 * The function is short, allocates a vmprof entry of 24 bytes, and stores in that entry a kind and
 * the ID of its frame's code object. Compilers put these steps in any order.
 */
#pragma once

#include "base/types.h"

struct binary;

/* Returns whether the function at @code loads an ID and stores a kind. @machine is an e_machine. */
bool pypy_makes_entry(u16 machine, const u8 *code, size_t size);

/* Implements find_eval of struct runtime_type. Fails unless exactly one function matches. */
bool pypy_find_eval(struct binary *binary, u64 *function, u64 *loop);
