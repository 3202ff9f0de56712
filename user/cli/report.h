/* SPDX-License-Identifier: BSD-2-Clause */
/* bpfprof report and bpfprof diff. Each returns an exit status. */
#pragma once

#include "cli/options/options.h"
#include "format/input.h"

int run_report(struct options *options);
int run_diff(struct options *options);

void warn_if_cut(const char *name, const struct profile *profile, const struct input_facts *facts);
