/* SPDX-License-Identifier: BSD-2-Clause */
/* The commands that read profiles. Each returns an exit status. */
#pragma once

#include "cli/options.h"

int run_report(struct options *options);
int run_diff(struct options *options);
int run_info(struct options *options);
