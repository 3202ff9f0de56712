/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Finds where the stack of a Python greenlet ends. All greenlets of a thread run on its one C
 * stack, and a switch copies their parts of it in and out. So beyond a greenlet's first frame lie
 * whatever bytes the others have left, which may well unwind as callers.
 */
#pragma once

#include "runtime/registry.h"

/* As struct runtime_type's cut_walk. Amid a switch, only the frames of the switch are kept. */
bool cpython_cut_walk(const struct runtime_sample *sample, struct walk *walk);
