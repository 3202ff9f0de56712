/* SPDX-License-Identifier: BSD-2-Clause */
/* Classifies CPython's native functions by name. A name may have a compiler's suffix. */
#pragma once

#include "base/types.h"

bool cpython_is_plumbing(const char *name);
bool cpython_is_eval_part(const char *name);
