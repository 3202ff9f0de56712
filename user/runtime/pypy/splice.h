/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Where PyPy's frames go in the native stack. The group of a frame of generated code has that
 * frame's stack pointer for its anchor. Between those there is a group for each eval frame, and
 * more where the JIT runs calls by other means. A group may be empty.
 */
#pragma once

#include "runtime/splice.h"

bool pypy_splice(struct splice *splice);
