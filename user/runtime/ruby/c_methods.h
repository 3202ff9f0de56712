/* SPDX-License-Identifier: BSD-2-Clause */
/* Where the frames of Ruby's C methods go among the native frames. */
#pragma once

#include "runtime/runtime.h"

/* Implements place_callees of struct runtime_type. */
void ruby_place_c_methods(const struct splice *splice, struct placed_frame *all, size_t count);
