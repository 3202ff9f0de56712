/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Finds the offsets of the fields that link PyPy's frame objects to each other and to their code,
 * and of the flag that hides code. The JIT has a prebuilt, named FieldDescr for each field that it
 * may access, so this works for a stripped build too.
 */
#pragma once

#include "runtime/pypy/layout.h"

/*
 * Sets layout->chain and layout->code.is_hidden, if all fields are found. A build without a JIT has
 * no descriptors.
 */
void pypy_find_fields(struct pypy_data data, struct pypy_layout *layout);
