/* SPDX-License-Identifier: BSD-2-Clause */
/* bpfprof doctor -p: the interpreters and eval functions that are found in processes. */
#pragma once

#include "source/options.h"

void print_processes(const struct record_options *options);
