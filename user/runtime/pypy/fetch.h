/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Reads the names of PyPy code that BPF has given up looking for. That happens in programs with
 * many thousands of functions, which are also the ones that are still there to be read.
 */
#pragma once

#include "runtime/runtime.h"

/* For struct runtime_type. What is found is cached, so this is for one thread. */
bool pypy_fetch_code(struct code *code, struct memory memory, struct binary *binary);
