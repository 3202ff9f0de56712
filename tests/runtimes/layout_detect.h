/* SPDX-License-Identifier: BSD-2-Clause */
/* The product's detection, in a file of its own so that its headers stay apart from Python's. */
#pragma once

#include <stdbool.h>

#include "bpf/shared_cpython.h"

bool detect_layout(const char *path, struct cpython_layout *layout);
