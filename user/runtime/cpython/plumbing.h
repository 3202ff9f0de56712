/* SPDX-License-Identifier: BSD-2-Clause */
/* Sorts CPython's own native functions by their names, which may have a compiler's suffixes. */
#pragma once

#include "base/types.h"

bool cpython_is_plumbing(const char *name);
bool cpython_is_eval_part(const char *name);
