/* SPDX-License-Identifier: BSD-2-Clause */
/* The half of an interpreter that is a second source file, or a library. */
#pragma once

#include "user/include/bpfprof.h"

/* Registers its own eval function, and spins in the interpreted function "far". */
__attribute__((visibility("default"))) void library_eval(long us);
