/* SPDX-License-Identifier: BSD-2-Clause */
/* bpfprof record: sample a target, and write its profile. */
#pragma once

#include "cli/options/options.h"

/* Returns the exit status. */
int run_record(struct options *options);
