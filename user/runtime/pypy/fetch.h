/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Reads the names of PyPy code that BPF has given up searching for. That happens in programs with
 * many thousands of functions, which tend to live long enough for user space to read them.
 */
#pragma once

#include "runtime/runtime.h"

/* Implements fetch_code of struct runtime_type. It has a global cache, so it is not thread-safe. */
bool pypy_fetch_code(struct code *code, struct memory memory, const struct runtime_sample *sample);
