/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Finds where PyPy's frame objects keep their links and their code, and which code is hidden. Its
 * JIT has a prebuilt descriptor of each field that it may touch, with the field's name, so a
 * stripped build tells this too.
 */
#pragma once

#include "runtime/pypy/layout.h"

/* Sets @chain and @code.is_hidden, if every field is found. A build without a JIT has none. */
void pypy_find_fields(struct pypy_data data, struct pypy_layout *layout);
