/* SPDX-License-Identifier: BSD-2-Clause */
/* bpfprof report and bpfprof diff. run_report() does either, and returns an exit status. */
#pragma once

#include "cli/options/options.h"

int run_report(struct options *options);

void warn_if_cut(const struct input *input, const struct profile *profile);
