/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * PyPy's splice rule. The group of a native frame of generated code is anchored by that frame's
 * stack pointer. The groups between two anchors are matched by order: there is one for each eval
 * frame, and there are more where the JIT runs calls by other means. A group may be empty.
 */
#pragma once

#include "runtime/splice.h"

bool pypy_splice(struct splice *splice);
