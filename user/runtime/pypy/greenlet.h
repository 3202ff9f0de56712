/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Finds where the stack of one of PyPy's built-in greenlets ends. All greenlets of a thread run on
 * its one C stack, so beyond a greenlet's first frame lie whatever bytes the others have left.
 */
#pragma once

#include "runtime/registry.h"

/* Implements cut_walk of struct runtime_type. */
bool pypy_cut_walk(const struct runtime_sample *sample, struct walk *walk);
