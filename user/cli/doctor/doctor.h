/* SPDX-License-Identifier: BSD-2-Clause */
/* bpfprof doctor: whether this machine can be profiled, and what interpreters a process has. */
#pragma once

#include "cli/options/options.h"

/* Returns the exit status. */
int run_doctor(const struct options *options);
