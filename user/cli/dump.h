/* SPDX-License-Identifier: BSD-2-Clause */
/* bpfprof dump: every thread's stack, once. */
#pragma once

#include "cli/options/options.h"

/* Returns the exit status. */
int run_dump(const struct options *options);
