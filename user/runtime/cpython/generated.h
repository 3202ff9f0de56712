/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Recognises the code that CPython itself generates: that of its JIT compiler, and the trampolines
 * of -X perf. The Python frames already say what such code runs, so it is shown like an eval frame.
 */
#pragma once

#include "runtime/splice.h"

/* Sets is_compiled in those frames. */
void cpython_mark_generated_code(struct splice *splice);
