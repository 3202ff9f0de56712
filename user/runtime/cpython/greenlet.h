/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Finds where the stack of a Python greenlet ends. All greenlets of a thread run on the thread's C
 * stack, and a switch copies their parts of that stack in and out. So beyond a greenlet's first
 * frame lie stale bytes of other greenlets, which may well unwind as callers.
 */
#pragma once

#include "runtime/registry.h"

/* The cut_walk() callback. During a switch, it keeps only the frames of the switch. */
bool cpython_cut_walk(const struct runtime_sample *sample, struct walk *walk);
